"""Writes trains and disruptions in Rijden de Treinen's formats. It shares no code with the importer."""

import csv
import gzip
import io
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

SERVICE_COLUMNS = [
    *(f"Service:{name}" for name in ("RDT-ID", "Date", "Type", "Company", "Train number")),
    *(f"Service:{name}" for name in ("Completely cancelled", "Partly cancelled", "Maximum delay")),
    *(f"Stop:{name}" for name in ("RDT-ID", "Station code", "Station name")),
    *(
        f"Stop:{event} {fact}"
        for event in ("Arrival", "Departure")
        for fact in ("time", "delay", "cancelled")
    ),
    *(f"Stop:{name}" for name in ("Platform change", "Planned platform", "Actual platform")),
]
DISRUPTION_COLUMNS = [
    *("rdt_id", "ns_lines", "rdt_lines", "rdt_lines_id", "rdt_station_names", "rdt_station_codes"),
    *("cause_nl", "cause_en", "statistical_cause_nl", "statistical_cause_en", "cause_group"),
    *("start_time", "end_time", "duration_minutes"),
]


@dataclass
class Service:
    """Times are minutes that really pass, counted so that the 240th is at 04:00 on `day`."""

    number: int
    stops: list[tuple[str, int | None, int | None]]  # station, arrival, departure
    day: date
    late: dict[str, int | tuple[int, int]] = field(default_factory=dict)  # from this station on; or (in, out)
    cancelled: tuple[str, str] | None = None  # from leaving the one to reaching the other
    renumbered: dict[str, int] = field(default_factory=dict)  # from this station on
    kind: str = "Stoptrein"

    def rows(self, service_id, zone):
        midnight = datetime.combine(self.day, time(4), zone).astimezone(UTC) - timedelta(hours=4)
        stations = [stop[0] for stop in self.stops]
        first, last = map(stations.index, self.cancelled) if self.cancelled else (0, 0)
        number, delay_in, delay_out = self.number, 0, 0
        for i, (station, arr, dep) in enumerate(self.stops):
            late = self.late.get(station, delay_out)
            delay_in, delay_out = late if isinstance(late, tuple) else (late, late)
            number = self.renumbered.get(station, number)
            events = []
            for minute, delay, cancelled in (
                (arr, delay_in, first < i <= last),
                (dep, delay_out, first <= i < last),
            ):
                due = minute is not None and (midnight + timedelta(minutes=minute)).astimezone(zone)
                events += [due.isoformat(), delay, _flag(cancelled)] if due else ["", "", ""]
            yield [
                *(service_id, self.day, self.kind, "Invented", number),
                *(_flag(last - first == len(stations) - 1), _flag(self.cancelled), 0),
                *(service_id * 100 + i, station, station.title(), *events, "false", "1", "1"),
            ]


def write_services(path, services, columns=20, zone="Europe/Amsterdam"):
    rows = (
        row for number, service in enumerate(services, 1000) for row in service.rows(number, ZoneInfo(zone))
    )
    return write_csv(path, [row[:columns] for row in (SERVICE_COLUMNS, *rows)])


def write_disruptions(path, line, disruptions):
    """Each disruption is its start as text, its minutes, its cause and its stations."""
    rows = [DISRUPTION_COLUMNS]
    for number, (start, minutes, cause, stations) in enumerate(disruptions, 1):
        begins = datetime.fromisoformat(start)
        ends = begins + timedelta(minutes=minutes)
        rows.append([number, line, line, 1, "", stations, "", cause, "", cause, "", begins, ends, minutes])
    return write_csv(path, rows)


def write_csv(path, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    data = text.getvalue().encode()
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
    return path


def service_of(run, day):
    """A task's run, as a service that keeps time."""
    stops = [stop[:3] for stop in zip(run.route, run.arr, run.dep, run.stops, strict=True) if stop[3]]
    return Service(int(run.id), stops, day)


def _flag(value):
    return "true" if value else "false"
