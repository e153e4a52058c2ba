/** Move the cut-offs of the stored result. */
import { Ticks } from "../checks/fields";
import { short } from "../format";
import { useAct } from "../kernel";
import { NumberField, Tick, useDraft } from "../ui/controls";
import type { Cuts } from "./state";

const TITLES: Record<string, string> = {
  ligand: "Ligands below",
  receptor: "Receptors above",
  factor: "Factors above",
  sender: "In senders above",
};

export function Cutoffs({ cuts }: { cuts: Cuts }) {
  const act = useAct();
  const adjust = (options: Record<string, unknown>) => act("adjust_ligands", options);
  const layers = [...cuts.layers, { layer: "target", groups: cuts.allGroups }];
  return (
    <section class="iw-box iw-stack iw-cutoffs" aria-label="Cut-offs">
      <div class="iw-row iw-wrap">
        {cuts.layers.map((own) => (
          <Slider key={own.layer} {...own} onChange={(to) => adjust({ percentiles: { [own.layer]: to } })} />
        ))}
        {cuts.ranked && (
          <NumberField
            label="Best ligands"
            titled
            value={cuts.n_ligands}
            most={2000}
            onChange={(n_ligands) => adjust({ n_ligands })}
          />
        )}
      </div>
      <details class="iw-more" open={cuts.exclusive || Object.values(cuts.groups).flat().length > 0 || undefined}>
        <summary>Restrict the layers</summary>
        <div class="iw-row iw-wrap">
          <Tick ticked={cuts.exclusive} onChange={(exclusive) => adjust({ exclusive })}>
            Only receptors that no ligand of these cells binds
          </Tick>
          <Tick ticked={cuts.keep_unmeasured} onChange={(keep_unmeasured) => adjust({ keep_unmeasured })}>
            Unmeasured ligands are external
          </Tick>
        </div>
        {layers.map(({ layer, groups }) => (
          <Ticks
            key={layer}
            legend={`Look for ${layer}s only in`}
            options={groups.length > 1 ? groups : []}
            ticked={cuts.groups[layer] ?? []}
            onChange={(to) => adjust({ groups: { [layer]: to } })}
          />
        ))}
      </details>
    </section>
  );
}

function Slider({
  layer,
  percentile,
  cutoff,
  onChange,
}: Cuts["layers"][0] & { onChange: (percentile: number) => void }) {
  const [value, setValue] = useDraft(String(percentile ?? ""));
  const settled = value === String(percentile ?? "");
  return (
    <label class="iw-slider">
      <small>
        {TITLES[layer]} {settled ? `${short(cutoff)}${value && `, percentile ${value}`}` : `${value}%`}
      </small>
      <input
        type="range"
        aria-label={TITLES[layer]}
        min={0}
        max={100}
        value={value}
        onInput={(event) => setValue(event.currentTarget.value)}
        onChange={(event) => onChange(Number(event.currentTarget.value))}
      />
    </label>
  );
}
