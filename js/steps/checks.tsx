/** Steps 5 and 6: whether the calls can be trusted, and which genes they rest on. */
import { Sections } from "../checks/fields";
import { GeneLists } from "../checks/gene-lists";
import { Ablation, Enrichment, Saliency } from "../checks/genes";
import { HeldOut } from "../checks/held-out";
import { FixedModel, MissingGenes } from "../checks/model-checks";
import { Architecture, CarryOver, Conditions } from "../checks/screen-checks";
import { usePart } from "../kernel";

export function Validate() {
  // The form and the result are separate parts, which arrive together.
  const [{ forms }, { section }] = [usePart("validate"), usePart("validation")];
  return (
    <Sections
      shown={forms && section}
      choice="validate_section"
      sections={{
        test: ["Held-out test", HeldOut],
        fixed: ["New cells", FixedModel],
        audit: ["Missing genes", MissingGenes],
        sweep: ["Architecture", Architecture],
        carry: ["Carry-over", CarryOver],
        diversity: ["Conditions", Conditions],
      }}
    />
  );
}

export function Explain() {
  const [{ forms }, { section }] = [usePart("explain"), usePart("explanation")];
  return (
    <Sections
      shown={forms && section}
      choice="explain_section"
      sections={{
        saliency: ["Saliency", Saliency],
        ablation: ["Ablation", Ablation],
        enrichment: ["Enrichment", Enrichment],
        genes: ["Response genes", GeneLists],
      }}
    />
  );
}
