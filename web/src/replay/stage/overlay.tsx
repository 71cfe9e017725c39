// Everything in words. It is HTML over the picture, so it stays sharp, and names stay text.

import type { Camera } from "three";
import { clamp } from "../plane/math";
import type { Choice } from "../types";
import type { Label, Note, Subject, View } from "./scene";

const LABEL = { height: 22, letter: 6.4, padding: 26, lifts: [0, 24, 48] };

export interface PlacedLabel extends Label {
  x: number;
  y: number;
  /** How far it stands off its point, and how far it is moved sideways to stay in the picture. */
  lift: number;
  shift: number;
}

/** The labels that are in the picture and do not cover a more important one. */
export function placeLabels(labels: Label[], camera: Camera, width: number, height: number): PlacedLabel[] {
  const taken: { x: number; y: number; half: number; text: string }[] = [];
  return labels.flatMap((label) => {
    const seen = label.at.clone().project(camera);
    const [x, y] = [((1 + seen.x) * width) / 2, ((1 - seen.y) * height) / 2];
    const letters = Math.min(label.text.length, 28) + (label.detail?.length ?? -1) + 1;
    const half = (letters * LABEL.letter + LABEL.padding) / 2;
    if (Math.abs(seen.z) > 1 || x < 12 || x > width - 12 || y < 70 || y > height - 20) return [];
    const shift = clamp(x, half, width - half) - x;
    const middle = (lift: number) => y + (label.hangs ? 1 : -1) * (17 + lift);
    const isFree = (lift: number) =>
      taken.every(
        (other) =>
          Math.abs(other.x - x - shift) > other.half + half ||
          Math.abs(other.y - middle(lift)) > LABEL.height,
      );
    const lift = LABEL.lifts.slice(0, label.kind === "place" ? 2 : undefined).find(isFree);
    const repeats =
      !label.follows && taken.some((other) => other.text === label.text && Math.abs(other.x - x) < 2 * half);
    if (lift === undefined || repeats) return [];
    taken.push({ x: x + shift, y: middle(lift), half, text: label.text });
    return [{ ...label, x, y, lift, shift }];
  });
}

interface Props {
  labels: PlacedLabel[];
  notes: Note[];
  mostNotes: number;
  views: View[];
  subjects: Subject[];
  choice: Choice;
  choose(choice: Choice): void;
}

export function Overlay(props: Props) {
  const { labels, notes, mostNotes, choose } = props;
  return (
    <>
      {labels.map((label) => (
        <Tag key={label.key} label={label} choose={choose} />
      ))}
      <CameraBar {...props} />
      <ul class="replay-notes">
        {notes.slice(0, mostNotes).map(({ kind, text }, index) => (
          <li key={text} class={`replay-${kind}`}>
            <span>{text}</span>
            {index === mostNotes - 1 && notes.length > mostNotes && <b>+{notes.length - mostNotes}</b>}
          </li>
        ))}
      </ul>
    </>
  );
}

function Tag({ label, choose }: { label: PlacedLabel; choose: Props["choose"] }) {
  const { x, y, lift, shift, kind, color, text, detail, follows } = label;
  const shared = {
    class: `replay-label replay-${kind}${label.hangs ? " replay-hangs" : ""}`,
    style: {
      left: `${(x + shift).toFixed(1)}px`,
      "--shift": `${shift.toFixed(1)}px`,
      zIndex: 99 - lift,
      top: `${y.toFixed(1)}px`,
      "--lift": `${lift + 7}px`,
    },
  };
  const words = (
    <>
      {color && <i style={{ background: color }} />}
      <span>{text}</span>
      {detail && <small>{detail}</small>}
    </>
  );
  if (follows === undefined) return <div {...shared}>{words}</div>;
  // The keyboard has the Follow menu, which does not move about.
  return (
    <button type="button" tabIndex={-1} {...shared} onClick={() => choose({ follows })}>
      {words}
    </button>
  );
}

function CameraBar({ views, subjects, choice, choose }: Props) {
  const view = "view" in choice ? choice.view : undefined;
  const followed = "follows" in choice ? choice.follows : "";
  return (
    <div class="replay-bar">
      <button type="button" aria-pressed={view === 0} onClick={() => choose({ view: 0 })}>
        Overview
      </button>
      <Menu
        name="Look at"
        value={view ? String(view) : ""}
        options={views.map(({ name }, index) => ({ id: String(index), name })).slice(1)}
        pick={(id) => choose({ view: Number(id) })}
      />
      <Menu name="Follow" value={followed} options={subjects} pick={(follows) => choose({ follows })} />
    </div>
  );
}

function Menu(props: { name: string; value: string; options: Subject[]; pick(id: string): void }) {
  const { name, value, options, pick } = props;
  return (
    <select
      aria-label={name}
      value={value}
      data-on={value !== ""}
      onChange={(event) => pick(event.currentTarget.value)}
    >
      <option value="" hidden>
        {name}
      </option>
      {options.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}
