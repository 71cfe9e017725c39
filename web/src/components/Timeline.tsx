import { useEffect, useMemo, useState } from "preact/hooks";
import type { Stage } from "../chart/stage";
import { clamp } from "../format";
import type { Picture, Verdict } from "../worlds/view";
import { Icon } from "./Icon";
import { Select } from "./Select";

interface Props {
  picture: Picture;
  task: unknown;
  verdict: Verdict | null;
  stage: Stage;
}

export function Timeline({ picture, task, verdict, stage }: Props) {
  const [playing, setPlaying] = useState(false);
  const [rate, setRate] = useState(picture.speeds[1]?.rate ?? 1);
  const [first, last] = stage.span;

  useEffect(() => {
    if (!playing) return;
    if (stage.time.peek() >= last) stage.seek(first);
    let before = performance.now();
    let frame = requestAnimationFrame(function advance() {
      const now = performance.now();
      // A hidden tab gets no frames, and should not leap on coming back.
      stage.seek(Math.min(stage.time.peek() + (rate * Math.min(now - before, 500)) / 1000, last));
      before = now;
      if (stage.time.peek() < last) frame = requestAnimationFrame(advance);
      else setPlaying(false);
    });
    return () => cancelAnimationFrame(frame);
  }, [playing, rate, stage]);

  const share = (time: number, steps = 10_000) =>
    `${clamp((100 * Math.round((steps * (time - first)) / (last - first))) / steps, 0, 100)}%`;
  const marks = useMemo(() => {
    const places = new Set(verdict?.violations.map((violation) => share(violation.first, 500)));
    return [...places].map((left) => <i key={left} style={{ left }} />);
  }, [verdict, first, last]);
  const time = stage.time.value;
  const clock = picture.clock(task, time);
  return (
    <div class="timeline">
      <button
        type="button"
        class="button primary round"
        aria-label={playing ? "Pause" : "Play"}
        onClick={() => setPlaying(!playing)}
      >
        <Icon name={playing ? "pause" : "play"} />
      </button>
      <span class="clock num" style={{ minWidth: `${0.85 * picture.clock(task, last).length + 0.5}ch` }}>
        {clock}
      </span>
      <div class="track" style={{ "--played": share(time) }}>
        {marks}
        <input
          type="range"
          aria-label="Time"
          aria-valuetext={clock}
          min={first}
          max={last}
          step="0.25"
          value={time}
          onInput={(event) => stage.seek(event.currentTarget.valueAsNumber)}
        />
      </div>
      <Select
        bare
        label="Speed"
        value={String(rate)}
        options={picture.speeds.map(({ label, rate }) => ({ label, value: String(rate) }))}
        onChange={(value) => setRate(Number(value))}
      />
    </div>
  );
}
