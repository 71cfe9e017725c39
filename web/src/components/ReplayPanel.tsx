import { effect } from "@preact/signals";
import type { FeatureCollection } from "geojson";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Stage } from "../chart/stage";
import { useJson, useSite } from "../data";
import { classes } from "../format";
import { keep, kept } from "../kept";
import type { Choice, Replay } from "../replay/types";
import type { Picture, Verdict, WorldView } from "../worlds/view";
import { IconButton } from "./Icon";

const TALL = 1150; // a window with room for the scene under the chart

interface Props {
  load: NonNullable<Picture["loadReplay"]>;
  blamed: WorldView["blamed"];
  task: unknown;
  verdict: Verdict | null;
  stage: Stage;
}

/** The 3D scene. Its code, and three.js with it, is fetched only once there is a plan to replay. */
export function ReplayPanel({ load, blamed, task, verdict, stage }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [replay, setReplay] = useState<Replay<Verdict>>();
  const [failed, setFailed] = useState(false);
  const [large, setLarge] = useState(kept<boolean>("large scene") ?? innerHeight >= TALL);
  const resize = () => {
    keep("large scene", !large);
    setLarge(!large);
    requestAnimationFrame(() => element.current?.scrollIntoView({ block: "nearest" }));
  };
  const site = useSite();
  const map = useJson<FeatureCollection>(site.map ? "map" : null);
  const ready = verdict !== null && Boolean(!site.map || map.data || map.error);

  useEffect(() => {
    if (!ready) return;
    let wanted = true;
    let mounted: Replay<Verdict> | undefined;
    const onChoose = (choice: Choice) => {
      stage.camera.value = choice;
      if ("follows" in choice) stage.select({ id: choice.follows });
    };
    load()
      .then(({ mount }) => {
        if (!wanted || !element.current) return;
        mounted = mount(element.current, { task, verdict, map: map.data ?? null, onChoose });
        setReplay(mounted);
      })
      .catch((error) => {
        console.error(error);
        setFailed(true);
      });
    return () => {
      wanted = false;
      mounted?.dispose();
      setReplay(undefined);
    };
  }, [ready, task]);

  useEffect(
    () =>
      effect(() => {
        const { id, violation } = stage.selection.value;
        const picked = violation && { text: violation.text, blamed: blamed(violation) };
        replay?.show({ time: stage.time.value, choice: stage.camera.value, id, violation: picked });
      }),
    [replay, stage],
  );
  useEffect(() => {
    if (verdict) replay?.setVerdict(verdict);
  }, [replay, verdict]);

  return (
    <div class={classes({ card: true, scene: true, large })}>
      <div ref={element} />
      {!verdict && <p class="muted">The 3D replay shows a plan once it has been checked.</p>}
      {failed && <p class="muted">The 3D replay could not be drawn.</p>}
      <IconButton
        icon={large ? "shrink" : "enlarge"}
        label={large ? "Put the scene beside the chart" : "Enlarge the scene"}
        onClick={resize}
      />
    </div>
  );
}
