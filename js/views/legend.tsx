/** The key to the cells' colours. Clicking an entry selects its cells. */
import { useMemo } from "preact/hooks";
import { count, short } from "../format";
import { indices } from "../kernel";
import type { Colouring, Groups, Ramp } from "../state";
import { Swatch } from "../ui/controls";
import { tally } from "./counting";
import { MISSING } from "./scene";
import type { Selection } from "./selection";

export function Legend({ colouring, selection }: { colouring: Colouring; selection: Selection }) {
  if (colouring.kind === "groups") return <Entries title={colouring.title} groups={colouring} selection={selection} />;
  return colouring.kind === "ramp" ? <Gradient title={colouring.title} ramp={colouring} /> : null;
}

function Entries({ title, groups, selection }: { title: string; groups: Groups; selection: Selection }) {
  const { mask } = selection;
  const index = indices(groups.index);
  const sizes = useMemo(() => tally(index, groups.entries.length), [index, groups]);
  const selected = useMemo(() => (mask ? tally(index, sizes.length, mask) : sizes), [index, sizes, mask]);
  const sum = (counts: Uint32Array) => counts.reduce((total, cells) => total + cells, 0);

  const rows = groups.entries.map((entry, at) => ({ ...entry, at, cells: selected[at] }));
  if (sum(sizes) < index.length) {
    const cells = (mask ? selection.size : index.length) - sum(selected);
    rows.push({ label: "missing", colour: MISSING, rule: groups.missingRule, at: -1, cells });
  }
  return (
    <ul class="iw-legend" aria-label={`Legend: ${title}`}>
      {rows.map(({ label, colour, rule, at, cells }) => (
        <li key={at}>
          <button
            type="button"
            class={cells ? "" : "iw-unused"}
            title={label}
            disabled={!rule}
            onClick={(event) => rule && selection.toggle(rule, (cell) => index[cell] === at, event.shiftKey)}
          >
            <Swatch colour={colour} />
            <span>{label}</span>
            <small>{count(cells)}</small>
          </button>
        </li>
      ))}
    </ul>
  );
}

function Gradient({ title, ramp }: { title: string; ramp: Ramp }) {
  return (
    <div class="iw-gradient">
      <span>{title}</span>
      <span class="iw-row">
        <small>{short(ramp.domain[0])}</small>
        <span class="iw-bar" style={{ background: `linear-gradient(to right, ${ramp.stops.join(", ")})` }} />
        <small>{short(ramp.domain[1])}</small>
      </span>
      {(ramp.missing > 0 || ramp.muteZero) && (
        <span class="iw-row">
          <Swatch colour={MISSING} />
          <small>{ramp.muteZero ? "not detected" : `${count(ramp.missing)} missing`}</small>
        </span>
      )}
    </div>
  );
}
