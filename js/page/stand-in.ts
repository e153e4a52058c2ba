/** Stands in for the kernel on a shared page: it answers the views' menus from what the page holds. */
import type { AnyModel } from "@anywidget/types";
import type { Parts } from "../state";
import type { Contents } from "./state";

interface Choices {
  colour?: string;
  frequency_by?: string | null;
  measure?: Parts["toolbar"]["measure"];
}

export function standIn({ parts, colourings, groupings }: Contents): AnyModel {
  const changes = new EventTarget();

  function set<Name extends keyof Parts>(name: Name, part: Parts[Name]) {
    parts[name] = part;
    changes.dispatchEvent(new Event(`change:_part_${name}`));
  }

  function choose({ colour, frequency_by, measure }: Choices) {
    if (colour) {
      set("cells", { ...parts.cells, colour });
      set("colouring", colourings[colour]);
    }
    if (frequency_by !== undefined) set("grouping", groupings[frequency_by ?? ""]);
    if (measure) set("toolbar", { ...parts.toolbar, measure });
  }

  return {
    get: (trait: string) => parts[trait.replace("_part_", "") as keyof Parts],
    on: (event: string, listener: () => void) => changes.addEventListener(event, listener),
    off: (event: string, listener: () => void) => changes.removeEventListener(event, listener),
    send: ({ action, args }: { action: string; args: Choices }) => action === "choose" && choose(args),
  } as unknown as AnyModel;
}
