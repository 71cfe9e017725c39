import type { PortTask, Ship, Stay } from "../../generated/port";

const DAY = new Intl.DateTimeFormat("en-GB", {
  weekday: "short",
  day: "numeric",
  month: "short",
  timeZone: "UTC",
});

export function day(task: PortTask, hour: number): string {
  const time = Date.parse(`${task.week_start_utc.slice(0, 10)}T00:00Z`) + hour * 3_600_000;
  return Number.isNaN(time) ? `Day ${Math.floor(hour / 24) + 1}` : DAY.format(time).replace(",", "");
}

export function clock(task: PortTask, hour: number): string {
  return `${day(task, hour)} · hour ${Math.floor(hour)}`;
}

export function shipLabel({ id, name }: Ship): string {
  return `${id} · ${name}`;
}

export function outcome({ arrival, berth_deadline: deadline }: Ship, stay?: Stay): string {
  if (!stay) return "not in the plan";
  const parts = [
    stay.berth_hour < arrival && "berths too early",
    deadline !== null &&
      stay.berth_hour > deadline &&
      `misses its deadline by ${stay.berth_hour - deadline} h`,
    stay.delay > 0 && `leaves ${stay.delay} h late`,
    stay.departure > stay.finish && `waits ${stay.departure - stay.finish} h for the wind`,
    stay.moved && "off its planned berth",
  ];
  return parts.filter(Boolean).join(", ") || "on time";
}

const NEW_SHIP =
  /metres (\S+), size (\d+), arrival (\d+), due (\d+), work (\d+), cranes (\S+), std (\d+), planned_section -, weight/g;

/** The news of an unscheduled call gives the ship as a row of the prompt's table. */
export function plainNews(text: string): string {
  return text.replace(
    NEW_SHIP,
    "$1 m long, on $2 sections. It arrives at hour $3 and is due out at hour $4, with $5 crane-hours of work " +
      "for $6 cranes (usually $7). It has no planned berth, and weight",
  );
}

/** The first hour that a plan can change, once the clock has run. */
export function now(task: PortTask): number | undefined {
  return task.past && task.past.now > 0 ? task.past.now : undefined;
}
