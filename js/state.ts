/** The parts of the state that Python sends. Each is written by the function of its name in widgets/panels. */
import type { CheckParts, ExplainSection, ValidateSection, Value } from "./checks/state";
import type { HistoryParts, HistorySection, ProtocolSection } from "./histories/state";
import type { SignalParts, SignalSection } from "./signals/state";

export type Step =
  "screens" | "train" | "predict" | "explore" | "validate" | "explain" | "history" | "protocol" | "signals";

/** A description of some cells that `iris_widgets.select` understands. */
export interface Rule {
  is?: Record<string, (string | null)[]>;
  between?: Record<string, [number | null, number | null]>;
  inside?: Record<string, number[][]>;
}

export interface Option {
  value: string;
  label: string;
}

export interface DataSummary {
  cells: number;
  simulated: boolean;
  matrices: Option[];
  problem: string | null;
  counts: { layer: string; source: string; genes: number; species: string; column: string | null } | null;
}

export interface Notice {
  kind: "success" | "warning" | "error";
  text: string;
  confirm: { label: string; action: string; args: Record<string, unknown> } | null;
}

export interface Job {
  number: number;
  status: "running" | "done" | "failed" | "cancelled";
  label: string;
  done: number;
  total: number | null;
  secondsLeft: number | null;
  losses: [step: number, loss: number][];
  warnings: string[];
  error: string | null;
}

export type JobName =
  | "open"
  | "train"
  | "predict"
  | "score"
  | "embed"
  | "pseudotime"
  | "save"
  | "share"
  | ValidateSection
  | ExplainSection
  | HistorySection
  | ProtocolSection
  | SignalSection
  | "summary";

/** Stimulated, control or unlabelled. */
export type Meaning = 1 | 0 | -1;

export interface LabelColumn {
  name: string;
  values: [value: string, usualMeaning: Meaning | null][];
}

export interface PathwayColumn {
  name: string;
  column: string;
  stimulated: string[];
  control: string[];
  added: boolean;
  /** By screen; null until the user says which value means stimulated. */
  cells: [stimulated: number, control: number, unlabelled: number][] | null;
  totals: [stimulated: number, control: number];
  shortage: string | null;
  usable: boolean;
  ticked: boolean;
}

export interface ScreenTable {
  data: DataSummary;
  screenKey: string | null;
  screens: { name: string; cells: number; ticked: boolean }[];
  pathways: PathwayColumn[];
}

export type Sizes = Record<"n_layers" | "n_hidden" | "n_latent", number>;

export interface PaperSettings {
  covariates: { name: string; ticked: boolean }[];
  architecture: Record<string, Sizes>;
  largest: Sizes;
  epochs: number[];
}

/** Without a pathway it cannot be used, and the note says why. Otherwise the note says where it is. */
export interface OfferedCheckpoint {
  file: string;
  pathway: string | null;
  note: string;
}

export interface ModelSummary {
  hash: string;
  path: string | null;
  genes: number;
  simulated: boolean;
  pathways: { name: string; unreliable: string | null }[];
  provenance: {
    screens: string[];
    losses: [step: number, loss: number][];
  } & (
    | { labelled_cells: number; unlabelled_cells: number; device: string; seconds: number; created: string }
    | { cells: number; scvi_tools: string[] }
  );
}

export interface Coverage {
  modelHash: string;
  emptyCells: number;
  unfamiliar: { cells: number; column: string } | null;
  genes: number;
  matches: [how: string, genes: number][];
  absent: string[];
  pathways: { pathway: string; coverage: number; unreliable: string }[];
}

export interface Entry {
  label: string;
  colour: string;
  rule: Rule | null;
}

/** Cells sorted into entries. `index` is -1 for a missing value. */
export interface Groups<E extends Entry = Entry> {
  entries: E[];
  index: DataView;
  missingRule: Rule;
}

export type Combinations = Groups<Entry & { on: boolean[] }>;

export interface Ramp {
  values: DataView;
  domain: [number, number];
  stops: string[];
  missing: number;
  muteZero: boolean;
}

export type Colouring = { title: string } & (
  | { kind: "plain" }
  | ({ kind: "groups" } & Groups)
  | ({ kind: "ramp" } & Ramp)
);

export interface Points {
  embedding: string;
  /** Float32 pairs. A position in the embedding is `centre + xy * scale`. */
  xy: DataView;
  centre: [number, number];
  scale: [number, number];
  extent: [number, number];
  unplaced: number;
  types: { labels: string[]; index: DataView } | null;
}

export interface Camera {
  x: number;
  y: number;
  zoom: number;
}

export interface Activity {
  /** The `values` of very many cells are sent only once they are asked for. */
  pathways: { name: string; column: string; colour: string; unreliable: boolean; values: DataView | null }[];
  calls: boolean;
  combinations: Combinations;
}

export interface Axis {
  column: string;
  edges: number[];
  index: DataView;
}

export interface Ordering {
  groupby: string | null;
  lineage: string[] | null;
  /** A group, or the row of a cell. */
  root: string | [number] | null;
  column: string | null;
  name: string | null;
  axis?: string;
  use_rep: string | null;
  unreachable: number;
  ordered: boolean;
  stale: boolean;
}

export interface ShareOffer {
  columns: string[];
  usual: string[];
  results: Option[];
  form: { path: string; title: string; genes: string; columns: string[]; leftOut: string[] } | null;
  methods: string;
}

export interface Parts extends CheckParts, HistoryParts, SignalParts {
  shell: {
    step: Step;
    done: Partial<Record<Step, boolean>>;
    data: DataSummary;
    colours: Record<string, string>;
    notice: Notice | null;
    /** Why the shown calls or scores are out of date. */
    outdated: string | null;
    savePath: string;
    script: string | null;
  };
  share: { offer: ShareOffer | null };
  table: { ticket?: string; rows: Value[][] };
  jobs: Partial<Record<JobName, Job>>;
  screens: { table: ScreenTable | null; columns: LabelColumn[] | null };
  recipe: { paper: PaperSettings | null; fast: Sizes | null };
  /** `stored` says that the model can be read again from files. */
  model: { summary: ModelSummary | null; loaded: boolean; stored: boolean; offered: OfferedCheckpoint[] };
  reports: { coverage: Coverage | null; scores: { pathway: string; found: number; total: number; missing: string }[] };
  cells: {
    embedding: string | null;
    embeddings: Option[];
    computable: Option[];
    camera: Camera | null;
    colour: string;
    colours: { label: string; options: Option[] }[];
    search: { text: string; genes: string[] };
  };
  points: Points | { embedding: null };
  colouring: Colouring;
  activity: Activity | { pathways: null };
  grouping: { columns: string[] } & ({ column: null } | { column: string; labels: string[]; index: DataView });
  axis: Axis | { edges: null };
  lineage: {
    current: Ordering | null;
    groups: { name: string; values: string[] }[];
    suggested: string | null;
    columns: Option[];
    spaces: string[];
  };
  toolbar: {
    result: string | null;
    results: Option[];
    measure: "calls" | "probability";
    saved: { name: string; stale: boolean }[];
  };
  selection: { cells: number; bits: DataView; rules: Rule[]; ticket: string };
}
