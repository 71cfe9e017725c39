import { worded } from "../format";

export function Folded({ title, text, open }: { title: string; text: string | null; open?: boolean }) {
  if (!text) return null;
  return (
    <details open={open}>
      <summary>{title}</summary>
      <pre>{text}</pre>
    </details>
  );
}

/** A call of `run_python`. */
export function Ran({ code, answer, plan }: { code: string; answer: string; plan: string | null }) {
  return (
    <>
      <Folded title="Program" text={code} open />
      <Folded {...outputOf(answer)} open />
      <Folded title="Proposed plan" text={plan} />
    </>
  );
}

/** In the tools style the output is a string within JSON. In the arena style the answer is plain text. */
function outputOf(answer: string): { title: string; text: string } {
  try {
    const { output, end, seconds_used } = JSON.parse(answer);
    const title = `Output · ${worded(end)} after ${seconds_used} code seconds`;
    return { title, text: output || "The program printed nothing." };
  } catch {
    return { title: "Output", text: answer };
  }
}
