import { type Loading, useJson } from "../data";
import type { BoardPage } from "../generated/board";

/** The document at a place on the board. Its address is by content, so it is the board's own or missing. */
export function useDocument<T>({ addresses }: BoardPage, place: string): Loading<T> {
  const { data, error } = useJson<T>(place in addresses ? `board/${addresses[place]}` : null);
  return { data, error: error && `${error} The runs may have changed since this page was loaded.` };
}
