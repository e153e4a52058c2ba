/** What `widgets/sharing/contents.py` puts into a shared page. */
import type { Result } from "../checks/state";
import type { Colouring, Parts } from "../state";

export interface Contents {
  title: string;
  /** Those that the three views read. */
  parts: Parts;
  /** By the values of their menus. */
  colourings: Record<string, Colouring>;
  groupings: Record<string, Parts["grouping"]>;
  results: { title: string; report: Result }[];
  methods: string;
  holds: string[];
}
