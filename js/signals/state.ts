/** The parts of the state behind Signals. */
import type { Result } from "../checks/state";
import type { CellChoice } from "../histories/state";

export type SignalSection = "ligands" | "critical" | "recovery";

export interface SignalForms {
  ligands: {
    source: CellChoice | ["typed"];
    genes: string;
    n: number;
    groupby: string;
    method: string;
    /** Three paths, or none for the bundled tables. */
    database: string[];
    senders: string;
    senderColumn: string;
  };
  critical: { groupby: string; genes: string };
  recovery: { groupby: string; method: string };
}

export interface Cuts {
  /** A layer whose level was given in code has no percentile. */
  layers: { layer: string; percentile: number | null; cutoff: number; groups: string[] }[];
  allGroups: string[];
  groups: Record<string, string[]>;
  exclusive: boolean;
  keep_unmeasured: boolean;
  n_ligands: number;
  ranked: boolean;
}

export interface SignalParts {
  sought: { section: SignalSection; view: string; views: string[]; cuts: Cuts | null; report: Result | null };
}
