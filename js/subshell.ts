/**
 * Cancel a job while a notebook cell keeps the kernel busy.
 *
 * Widget messages queue behind a running cell. A kernel subshell (ipykernel 7) has a queue of its own,
 * but JupyterLab uses subshells for widgets only if a setting says so. Cancel cannot wait, so it opens one.
 * It opens a new comm there, because ipykernel hands messages for the widget's own back to the busy shell.
 */
import type { AnyModel } from "@anywidget/types";

interface Future<Content> {
  done: Promise<{ content: Content }>;
}

/** The part of JupyterLab's kernel connection that is used here. */
interface KernelConnection {
  clientId: string;
  supportsSubshells?: boolean;
  requestCreateSubshell(content: object): Future<{ subshell_id: string }>;
  sendShellMessage(message: object, expectReply: boolean): Future<unknown>;
}

/** Never deleted: ipykernel may route the widget's later messages to it. */
let subshell: string | undefined;

/** Does nothing where the page or the kernel has no subshells. */
export async function cancelPastBusyKernel(model: AnyModel, number: number): Promise<void> {
  const { kernel } = model.widget_manager as { kernel?: KernelConnection };
  if (!kernel?.supportsSubshells) return;
  subshell ??= (await kernel.requestCreateSubshell({}).done).content.subshell_id;
  const id = `iris-${Math.random()}`;
  const header = {
    msg_id: id,
    msg_type: "comm_open",
    session: kernel.clientId,
    username: "",
    date: new Date().toISOString(),
    version: "5.3",
    subshell_id: subshell,
  };
  const content = { comm_id: id, target_name: "iris_widgets.cancel", data: { widget: model.get("_comm_id"), number } };
  kernel.sendShellMessage({ channel: "shell", header, parent_header: {}, metadata: {}, buffers: [], content }, false);
}
