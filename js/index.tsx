import type { RenderProps } from "@anywidget/types";
import { render } from "preact";
import { App } from "./app";
import { Kernel } from "./kernel";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/steps.css";
import "./styles/views.css";
import "./styles/checks.css";
import "./styles/histories.css";
import "./styles/signals.css";
import "./styles/sharing.css";

export default {
  render({ model, el }: RenderProps) {
    render(
      <Kernel.Provider value={model}>
        <App onlyStep={model.get("only_step")} pictured={model.get("picture_follows")} />
      </Kernel.Provider>,
      el,
    );
    return () => render(null, el);
  },
};
