/** The parts of the state behind Validate and Explain. */
import type { LabelColumn, Option, Sizes } from "../state";

export type Value = string | number | boolean | null;

export interface ChartBlock {
  title: string;
  caption: string;
  spec: { datasets?: Record<string, Record<string, Value>[]> };
  canvas: boolean;
}

export interface TableBlock {
  title: string;
  columns: string[];
  rows: Value[][];
  total: number;
  shown: boolean;
  /** By which Python knows the whole table. */
  key: string;
}

export interface Result {
  blocks: (ChartBlock | TableBlock)[];
  messages: [kind: "success" | "warning", text: string][];
  /** Of an evaluation. */
  held?: string;
  metric?: string;
  view?: string;
  simulated?: boolean;
  /** Of a sweep. */
  pathways?: string[];
  pathway?: string | null;
}

export interface TestForm {
  kind: "column" | "random" | "groups" | "combination";
  column: string;
  held: string[];
  untrained: string[];
  signs: Record<string, string>;
  share: string;
  methods: string[];
  repeats: number;
  groups: string[];
}

/** Each pathway's label column, and the value that means stimulated where that needs telling. */
export type Labels = Record<string, [column: string, stimulated?: string]>;

export type Grid = Record<keyof Sizes, number[]>;

export type ValidateSection = keyof CheckParts["validate"]["forms"];
export type ExplainSection = "saliency" | "ablation" | "enrichment" | "genes";

export interface GeneList {
  pathway: string;
  text: string;
  builtIn: boolean;
  edited: boolean;
  /** Its score was made with other genes. */
  outdated: boolean;
  matched: { found: number; total: number; missing: string[] } | null;
}

export interface CheckParts {
  validate: {
    /** Those ticked in step 1; null without screens. */
    pathways: string[] | null;
    modelPathways: string[];
    screenKey: string | null;
    ownColumns: LabelColumn[];
    methods: string[];
    defaultMethods: string[];
    grid: Grid;
    defaultGrid: Grid;
    cluster: boolean;
    forms: {
      test: TestForm | null;
      fixed: { source: string; labels: Labels; groups: string[] } | null;
      audit: null;
      sweep: Grid | null;
      carry: { labels: Labels } | null;
      diversity: { groupby: string[]; signals: boolean } | null;
    };
  };
  validation: {
    section: ValidateSection;
    tests: Option[];
    test: string | null;
    testPathways: string[];
    report: Result | null;
  };
  explain: {
    rankings: string[];
    forms: {
      ablation: { source: string; rank_by: string } | null;
      enrichment: { own: boolean; path: string; min_size: number } | null;
    };
  };
  explanation: { section: ExplainSection; pathways: string[]; pathway: string | null; report: Result | null };
  gene_lists: { sets: GeneList[] };
}
