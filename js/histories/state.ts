/** The parts of the state behind History and Protocol. */
import type { Result } from "../checks/state";
import type { SignalForms } from "../signals/state";
import type { Option } from "../state";

export type HistorySection = "trends" | "lineages" | "clusters" | "usage" | "groups" | "receptors" | "markers";
export type ProtocolSection = "propose" | "compare" | "design" | "readback";

/** Some cells, as `cells_of` in Python reads them, or the pathway that splits them. */
export type CellChoice = ["all" | "selected"] | ["kept" | "pathway", string] | ["group", string, string];

/** Whether some pathways are on. One that is not named may be either. */
export type Code = Record<string, boolean>;

export interface DesignForm {
  pathways: string[];
  steps: number;
  /** What is on, and what is varied, in each step. */
  controls: { name: string; on: string[][] }[];
  varied: string[][];
  allFlips: boolean;
  flips: number;
  random: number;
  min_distance: number;
  wells: number;
  replicates: number;
  shuffle: boolean;
  seed: number;
}

/** An empty lineage is the unnamed one, and an empty column is none. */
interface Forms extends SignalForms {
  trends: {
    lineages: string[];
    pathways: string[];
    expected: Record<string, Code[]>;
    genes: string;
    smooth: boolean;
    errors: string;
    sample: string;
  };
  clusters: { resolution: string; space: string };
  usage: { groupby: string[]; sample: string };
  groups: { groupby: string; cells: CellChoice; sample: string };
  receptors: { receptors: Record<string, string>; cells: CellChoice; sample: string };
  markers: { cells: CellChoice; other: CellChoice; sample: string };
  propose: { lineage: string; by: string; sample: string };
  compare: { path: string; align: string };
  design: DesignForm;
  readback: Record<"counts" | "barcodes" | "conditions" | "name" | "target", string>;
}

export interface ProtocolRow {
  step: number;
  name: string;
  stage: string;
  day: number;
  end_day: number;
  pathway: string;
  action: string;
  reagent: string;
  dose: string;
  note: string;
  state: string;
  share: number;
  cells: number;
  samples?: number;
  agree?: number;
  edited: boolean;
}

export interface HistoryParts {
  tracing: {
    /** The title of the result that the views show, its pathways, and whether it has calls. */
    result: string | null;
    pathways: string[];
    calls: boolean;
    lineages: Option[];
    current: string | null;
    columns: string[];
    likely: Record<"cellType" | "stage" | "sample", string | null>;
    receptors: Record<string, string>;
    clusters: { cluster: string; cells: number; markers: string; name: string }[];
    /** What the stored results were made from, perhaps in code. */
    stored: { lineages: string[]; targets: string };
    forms: Partial<Forms>;
  };
  traced: {
    section: HistorySection;
    report: (Result & { views?: string[]; measure?: string; measures?: string[] }) | null;
  };
  protocol: {
    section: ProtocolSection;
    protocols: Option[];
    shown: string | null;
    rows: ProtocolRow[];
    actions: string[];
    report: Result | null;
  };
  next_screen: { usual: string[]; saved: string | null; report: Result | null };
}
