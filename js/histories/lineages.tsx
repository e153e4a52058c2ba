/** What a history starts from: a lineage, and clusters for cells that have no types. */
import { Check, useForm } from "../checks/fields";
import { Report } from "../checks/report";
import { plural } from "../format";
import { useAct, usePart } from "../kernel";
import { Button, Select, SettledField } from "../ui/controls";
import { JobStatus } from "../ui/job";
import { Cells } from "../views/cells";
import { OrderForm } from "../views/order-form";
import { useSelection } from "../views/selection";

export function Lineages() {
  const { report } = usePart("traced");
  const { current, columns } = usePart("tracing");
  const { embeddings } = usePart("cells");
  const selection = useSelection();
  const act = useAct();
  const map = embeddings.find(
    ({ value }) => value === `X_iris_diffmap${current ? `_${current}` : ""}`.replaceAll("/", "_"),
  );
  return (
    <>
      <div class="iw-beside">
        <section class="iw-box iw-stack" aria-label="Lineage">
          <OrderForm selection={selection} />
          <JobStatus name="pseudotime" />
          {columns.length === 0 && (
            <Button onClick={() => act("choose", { history_section: "clusters" })}>
              No cell types? Cluster the cells
            </Button>
          )}
        </section>
        <Cells selection={selection} />
      </div>
      {report && (
        <Report result={report}>
          <div class="iw-form">
            <Button onClick={() => act("choose", { history_section: "trends" })}>Go to its history</Button>
            {map && (
              <Button onClick={() => act("choose", { embedding: map.value, camera: null })}>
                Show its diffusion map
              </Button>
            )}
          </div>
        </Report>
      )}
    </>
  );
}

export function Clusters() {
  const { clusters, forms } = usePart("tracing");
  const { spaces } = usePart("lineage");
  const selection = useSelection();
  const act = useAct();
  const { form, field } = useForm(forms.clusters ?? { resolution: "1", space: "" });
  return (
    <>
      <Check
        question="No cell types? Cluster the cells, and name the clusters. Those with one name become one group."
        button="Find clusters"
        job="clusters"
        onRun={() => act("find_clusters", { form })}
        beside={
          <>
            <Select
              label="Leiden resolution"
              options={["0.1", "0.3", "0.5", "1", "1.5", "2", "3"]}
              {...field("resolution")}
            />
            <Select
              label="Compare cells by"
              options={[{ value: "", label: "counts" }, ...spaces]}
              {...field("space")}
            />
          </>
        }
      />
      {clusters.length > 0 && (
        <div class="iw-beside">
          <ul class="iw-clusters" aria-label="Clusters">
            {clusters.map(({ cluster, cells, markers, name }) => (
              <li key={cluster}>
                <b>{cluster}</b>
                <SettledField
                  label={`Name of cluster ${cluster}`}
                  placeholder="Name"
                  value={name}
                  onChange={(to) => act("name_cluster", { cluster, name: to })}
                />
                <small>{plural(cells, "cell")}</small>
                <small>
                  {markers.match(/\S+/g)?.map((gene) => (
                    <button type="button" key={gene} onClick={() => act("colour_by_gene", { name: gene })}>
                      {gene}
                    </button>
                  ))}
                </small>
              </li>
            ))}
          </ul>
          <Cells selection={selection} />
        </div>
      )}
    </>
  );
}
