/** The Cells view: an embedding, its colouring and its legend. */
import { useEffect, useRef } from "preact/hooks";
import { Downloads } from "../export/downloads";
import { plural, short } from "../format";
import { floats, indices, useAct, useLive, usePart } from "../kernel";
import type { Colouring, Parts, Points } from "../state";
import { Button, Empty, Select } from "../ui/controls";
import { JobStatus } from "../ui/job";
import { useSize } from "../ui/size";
import { GeneSearch } from "./gene-search";
import { Legend } from "./legend";
import { Scatter } from "./scatter";
import type { Selection } from "./selection";

const COMPUTE = "compute:";
const AFTER_PAINT_MS = 400;

export function Cells({ selection }: { selection: Selection }) {
  const { embedding, embeddings, computable, colour, colours } = usePart("cells");
  const { data } = usePart("shell");
  const job = usePart("jobs").embed;
  const points = usePart("points");
  const colouring = usePart("colouring");
  const activity = usePart("activity");
  const act = useAct();
  const live = useLive();
  const plot = useRef<HTMLDivElement>(null);
  const size = useSize(plot);

  // Only on opening; after a cancel, the user decides.
  useEffect(() => {
    if (!embedding && !job && data.counts) act("embed", { method: "umap" });
  }, []);

  // The tooltip's probabilities follow the first paint.
  const lacking = activity.pathways?.some(({ values }) => !values);
  useEffect(() => {
    const timer = lacking ? setTimeout(() => act("send_values"), AFTER_PAINT_MS) : undefined;
    return () => clearTimeout(timer);
  }, [lacking, act]);

  const missing = computable.map(({ value, label }) => ({ value: COMPUTE + value, label }));
  return (
    <section class="iw-view iw-cells" aria-label="Cells">
      <header>
        <h4>Cells</h4>
        {live && (
          <Select
            label="Embedding"
            value={embedding}
            placeholder="Embedding"
            options={embeddings}
            groups={missing.length ? [{ label: "Compute", options: missing }] : []}
            onChange={(key) =>
              key.startsWith(COMPUTE)
                ? act("embed", { method: key.slice(COMPUTE.length) })
                : act("choose", { embedding: key, camera: null })
            }
          />
        )}
        <Select
          label="Colour by"
          value={colour}
          placeholder="Colour by"
          groups={colours}
          onChange={(to) => act("choose", { colour: to })}
        />
        {data.counts && <GeneSearch />}
      </header>
      <div class="iw-scene">
        <div class="iw-plot" ref={plot}>
          {points.embedding !== null && size && (
            <Scatter
              points={points}
              colouring={colouring}
              selection={selection}
              size={size}
              describe={(cell) => describe(cell, points, colouring, activity)}
            />
          )}
          {points.embedding === null && (
            <Empty title="No embedding yet" text="A UMAP is computed from the counts. The other views work meanwhile.">
              {job?.status !== "running" && (
                <Button onClick={() => act("embed", { method: "umap" })}>Compute UMAP</Button>
              )}
            </Empty>
          )}
          {points.embedding !== null && points.unplaced > 0 && (
            <small class="iw-aside">{plural(points.unplaced, "cell")} not on this map</small>
          )}
        </div>
        <Legend colouring={colouring} selection={selection} />
      </div>
      <JobStatus name="embed" />
      {points.embedding !== null && (
        <Downloads name="Cells" legend={legendOf(colouring)} rows={() => rowsOf(points, colouring, selection)} />
      )}
    </section>
  );
}

function legendOf(colouring: Colouring) {
  if (colouring.kind === "plain") return [];
  return colouring.kind === "groups" ? colouring.entries : colouring;
}

function rowsOf({ xy: packed, centre, scale }: Points, colouring: Colouring, { mask }: Selection) {
  const xy = floats(packed);
  const rounded = (value: number) => Number(value.toPrecision(6));
  return Array.from({ length: xy.length / 2 }, (_, row) => ({
    row,
    x: rounded(centre[0] + xy[2 * row] * scale[0]),
    y: rounded(centre[1] + xy[2 * row + 1] * scale[1]),
    ...(colouring.kind === "groups" && { group: colouring.entries[indices(colouring.index)[row]]?.label }),
    ...(colouring.kind === "ramp" && { value: rounded(floats(colouring.values)[row]) }),
    selected: mask?.[row] === 1,
  }));
}

function describe(cell: number, { types }: Points, colouring: Colouring, activity: Parts["activity"]): string[] {
  const lines = [types?.labels[indices(types.index)[cell]] ?? `Row ${cell}`];
  if (colouring.kind === "groups") lines.push(colouring.entries[indices(colouring.index)[cell]]?.label ?? "missing");
  if (colouring.kind === "ramp") lines.push(`${colouring.title}: ${short(floats(colouring.values)[cell])}`);
  if (activity.pathways) {
    for (const { name, values, unreliable } of activity.pathways) {
      const kind = `${activity.calls ? "probability" : "response score"}${unreliable ? " (unreliable)" : ""}`;
      if (values) lines.push(`${name} ${kind}: ${short(floats(values)[cell])}`);
    }
  }
  return [...new Set(lines)];
}
