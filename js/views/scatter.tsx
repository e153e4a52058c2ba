/** The cells as points, with zoom, lasso and tooltip. */
import type { TargetedPointerEvent } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { floats } from "../kernel";
import type { Colouring, Points } from "../state";
import { Button } from "../ui/controls";
import type { Size } from "../ui/size";
import { useTooltip } from "../ui/tooltip";
import { cameraAfterKey, useCamera, WHOLE_VIEW } from "./camera";
import { cellAt, insideTest, type Pixel } from "./picking";
import { draw } from "./renderer";
import { cellColours } from "./scene";
import type { Selection } from "./selection";

interface Props {
  points: Points;
  colouring: Colouring;
  selection: Selection;
  size: Size;
  describe: (cell: number) => string[];
}

const LASSO_STEP = 4;

export function Scatter({ points, colouring, selection, size, describe }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [tool, setTool] = useState<"lasso" | "pan">("lasso");
  const [outline, setOutline] = useState<Pixel[] | null>(null);
  const { camera, projection, move } = useCamera(canvas, size, points.extent, tool === "pan");
  const showTip = useTooltip();

  const xy = floats(points.xy);
  const colours = useMemo(() => cellColours(colouring, xy.length / 2), [colouring, xy]);
  const roomPerPoint = Math.sqrt((size.width * size.height) / Math.max(1, colours.length - points.unplaced));
  const pointSize = Math.min(11, Math.max(1.4, Math.min(6, 0.8 * roomPerPoint)) * camera.zoom ** 0.4);

  const { mask } = selection;
  useLayoutEffect(() => {
    const frame = requestAnimationFrame(() => {
      if (canvas.current) draw(canvas.current, { xy, colours, mask }, projection, pointSize);
    });
    return () => cancelAnimationFrame(frame);
  }, [xy, colours, mask, projection, pointSize]);

  function pixelOf(event: TargetedPointerEvent<HTMLCanvasElement>): Pixel {
    const { left, top } = event.currentTarget.getBoundingClientRect();
    const clamp = (value: number, most: number) => Math.max(0, Math.min(most, value));
    return [clamp(event.clientX - left, size.width), clamp(event.clientY - top, size.height)];
  }

  function begin(event: TargetedPointerEvent<HTMLCanvasElement>) {
    showTip(null);
    if (event.button || (tool === "pan" && !event.shiftKey)) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setOutline([pixelOf(event)]);
  }

  function follow(event: TargetedPointerEvent<HTMLCanvasElement>) {
    const pixel = pixelOf(event);
    if (event.buttons) {
      const far = ([x, y]: Pixel) => Math.hypot(x - pixel[0], y - pixel[1]) >= LASSO_STEP;
      setOutline((drawn) => (drawn && far(drawn[drawn.length - 1]) ? [...drawn, pixel] : drawn));
    } else {
      const cell = cellAt(pixel, xy, projection, pointSize / 2 + 4);
      showTip(cell < 0 ? null : describe(cell), event);
    }
  }

  function finish(event: PointerEvent) {
    setOutline(null);
    if (!outline || outline.length < 3) return;
    const { left, top, unit } = projection;
    const position = (value: number, axis: number) => {
      const digits = Math.max(0, Math.ceil(Math.log10((20 * unit) / points.scale[axis]))); // a twentieth of a pixel
      return Number((points.centre[axis] + value * points.scale[axis]).toFixed(Math.min(digits, 20)));
    };
    const polygon = outline.map(([x, y]) => [position((x - left) / unit, 0), position((top - y) / unit, 1)]);
    const drawn = polygon.map((corner) => corner.map((at, axis) => (at - points.centre[axis]) / points.scale[axis]));
    selection.select({ inside: { [points.embedding]: polygon } }, insideTest(drawn, xy), event.shiftKey);
  }

  function press(event: KeyboardEvent) {
    const next = cameraAfterKey(event.key, camera);
    if (next) move(next);
    else if (event.key === "Escape") selection.clear();
    else return;
    event.preventDefault();
  }

  return (
    <>
      <canvas
        ref={canvas}
        class={`iw-${tool}`}
        width={Math.round(size.width * window.devicePixelRatio)}
        height={Math.round(size.height * window.devicePixelRatio)}
        tabIndex={0}
        aria-label="Cells. Arrow keys pan, plus and minus zoom, Escape clears the selection."
        onPointerDown={begin}
        onPointerMove={follow}
        onPointerUp={finish}
        onPointerCancel={() => setOutline(null)}
        onPointerLeave={() => showTip(null)}
        onDblClick={selection.clear}
        onKeyDown={press}
      />
      {outline && (
        <svg class="iw-outline" aria-hidden="true">
          <polygon points={outline.join(" ")} />
        </svg>
      )}
      <div class="iw-tools">
        <Button icon="lasso" label="Lasso" pressed={tool === "lasso"} onClick={() => setTool("lasso")} />
        <Button icon="pan" label="Pan" pressed={tool === "pan"} onClick={() => setTool("pan")} />
        <Button icon="plus" label="Zoom in" onClick={() => move({ ...camera, zoom: camera.zoom * 1.5 })} />
        <Button icon="minus" label="Zoom out" onClick={() => move({ ...camera, zoom: camera.zoom / 1.5 })} />
        <Button icon="fit" label="Show all cells" onClick={() => move(WHOLE_VIEW)} />
      </div>
    </>
  );
}
