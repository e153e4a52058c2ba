/** The choice of recipe, and the settings of the paper's. */
import { useAct, usePart } from "../kernel";
import type { PaperSettings, PathwayColumn, Sizes } from "../state";
import { Button, NumberField, PathwayName, Select, Tick } from "../ui/controls";

export const SIZES: [keyof Sizes, string][] = [
  ["n_layers", "Layers"],
  ["n_hidden", "Hidden units"],
  ["n_latent", "Latent dimensions"],
];

export function RecipeMenu() {
  const { paper, fast } = usePart("recipe");
  const act = useAct();
  return (
    <>
      <Select
        label="Recipe"
        value={paper ? "paper" : "fast"}
        options={[
          { value: "fast", label: "Fast recipe" },
          { value: "paper", label: "The paper's recipe" },
        ]}
        onChange={(recipe) => act("choose", { recipe })}
      />
      {fast && (
        <span class="iw-chip">
          <span title={SIZES.map(([key, label]) => `${label}: ${fast[key]}`).join(", ")}>
            Sizes {SIZES.map(([key]) => fast[key]).join(" · ")}
          </span>
          <Button icon="close" label="Use the default sizes" onClick={() => act("choose", { fast_sizes: null })} />
        </span>
      )}
    </>
  );
}

export function PaperForm({ paper, pathways }: { paper: PaperSettings; pathways: PathwayColumn[] }) {
  const act = useAct();
  const { covariates, architecture, epochs, largest } = paper;
  return (
    <section class="iw-box iw-method">
      <div class="iw-stack">
        <h4>The paper's recipe</h4>
        <p class="iw-muted">
          Stock scvi-tools: one scVI for each architecture, then one scANVI for each pathway. Without a GPU, it can take
          half an hour.
        </p>
        <div class="iw-form">
          {["scVI epochs", "scANVI epochs"].map((label, stage) => (
            <NumberField
              key={label}
              label={label}
              titled
              value={epochs[stage]}
              most={10_000}
              onChange={(value) => act("set_epochs", { stage, epochs: value })}
            />
          ))}
        </div>
        {covariates.length > 0 && (
          <fieldset class="iw-ticks">
            <legend>Covariates, besides the screen</legend>
            {covariates.map(({ name, ticked }) => (
              <Tick key={name} ticked={ticked} onChange={(on) => act("tick_covariate", { name, ticked: on })}>
                {name}
              </Tick>
            ))}
          </fieldset>
        )}
      </div>
      <table class="iw-sizes" aria-label="Architecture">
        <thead>
          <tr>
            <th scope="col">Pathway</th>
            {SIZES.map(([key, label]) => (
              <th key={key} scope="col">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {pathways
            .filter(({ name, ticked }) => ticked && architecture[name])
            .map(({ name }) => (
              <tr key={name}>
                <th scope="row">
                  <PathwayName name={name} />
                </th>
                {SIZES.map(([key, label]) => (
                  <td key={key}>
                    <NumberField
                      label={`${label} of ${name}`}
                      value={architecture[name][key]}
                      most={largest[key]}
                      onChange={(size) => act("set_size", { pathway: name, key, size })}
                    />
                  </td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
    </section>
  );
}
