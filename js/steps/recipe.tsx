/** The choice of recipe, and the settings of the paper's. */
import { useAct, usePart } from "../kernel";
import type { PaperSettings, PathwayColumn, Sizes } from "../state";
import { NumberField, PathwayName, Select, Tick } from "../ui/controls";

const SIZES: [keyof Sizes, string][] = [
  ["n_layers", "Layers"],
  ["n_hidden", "Hidden units"],
  ["n_latent", "Latent dimensions"],
];

export function RecipeMenu() {
  const { paper } = usePart("recipe");
  const act = useAct();
  return (
    <Select
      label="Recipe"
      value={paper ? "paper" : "fast"}
      options={[
        { value: "fast", label: "Fast recipe" },
        { value: "paper", label: "The paper's recipe" },
      ]}
      onChange={(recipe) => act("choose", { recipe })}
    />
  );
}

export function PaperForm({ paper, pathways }: { paper: PaperSettings; pathways: PathwayColumn[] }) {
  const act = useAct();
  const { covariates, architecture, epochs, largest } = paper;
  const tick = (name: string, on: boolean) =>
    act("set_paper", { covariates: covariates.filter((c) => (c.name === name ? on : c.ticked)).map((c) => c.name) });
  const resize = (name: string, sizes: Partial<Sizes>) =>
    act("set_paper", { architecture: { ...architecture, [name]: { ...architecture[name], ...sizes } } });
  return (
    <section class="iw-box iw-method">
      <div class="iw-stack">
        <h4>The paper's recipe</h4>
        <p class="iw-muted">
          Stock scvi-tools: one scVI for each architecture, then one scANVI for each pathway. Without a GPU, it takes
          half an hour or more.
        </p>
        <div class="iw-form">
          {["scVI epochs", "scANVI epochs"].map((label, stage) => (
            <NumberField
              key={label}
              label={label}
              titled
              value={epochs[stage]}
              most={10_000}
              onChange={(value) => act("set_paper", { epochs: epochs.map((old, i) => (i === stage ? value : old)) })}
            />
          ))}
        </div>
        {covariates.length > 0 && (
          <fieldset class="iw-ticks">
            <legend>Covariates, besides the screen</legend>
            {covariates.map(({ name, ticked }) => (
              <Tick key={name} ticked={ticked} onChange={(on) => tick(name, on)}>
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
                      onChange={(size) => resize(name, { [key]: size })}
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
