// Loading and saving scenes, in the folder of the one that the program was started with.

import { button, element } from "../dom.js";
import { input, labelled, menu, offer, write } from "./widgets.js";

export class Files {
  #file = "";

  /**
   * @param {import("../viewer.js").Viewer} viewer @param {import("./link.js").Link} link
   * @param {import("./editor.js").Editor} editor @param {() => void} onLoad
   */
  constructor(viewer, link, editor, onLoad) {
    this.link = link;
    this.editor = editor;
    this.name = input("text", { spellcheck: "false" });
    this.name.addEventListener("keydown", (event) => event.key === "Enter" && this.#save());
    this.scenes = menu([]);
    this.load = button("Load", () =>
      editor.act(() => link.change({ load: this.scenes.value }).then((done) => done && onLoad())),
    );
    this.folder = element("p", "note");
    this.status = element("output", "note");
    this.status.setAttribute("aria-label", "Saving");
    viewer.addPanel("File").append(
      element(
        "div",
        "filing",
        labelled("File name", this.name),
        button("Save", () => this.#save()),
      ),
      element("div", "filing", labelled("Scene", this.scenes), this.load),
      this.status,
      this.folder,
    );
    addEventListener("focus", () => this.list());
    this.list();
  }

  async list() {
    const files = await this.link.send("files");
    if (!files) return;
    const isFirst = this.scenes.length === 0;
    offer(
      this.scenes,
      files.scenes.map((/** @type {string} */ own) => [own]),
    );
    if (isFirst && files.scenes.includes(files.file)) this.scenes.value = files.file;
    this.load.toggleAttribute("disabled", !files.scenes.length);
    write(this.folder, `In ${files.folder}`);
    this.editor.setSurfaces(files.surfaces);
  }

  #save() {
    const typed = this.name.value.trim();
    const file = /\.toml$/i.test(typed) ? typed : `${typed}.toml`;
    this.editor.act(async () => {
      const save = (/** @type {boolean} */ overwrite) => this.link.send({ save: { file, overwrite } });
      let answer = await save(false);
      if (answer?.saved === false && confirm(`${file} is there already. Replace it?`))
        answer = await save(true);
      if (!answer?.saved) return;
      write(this.status, `Saved ${file}`);
      await this.list();
    });
  }

  /** @param {import("./link.js").State} state */
  show({ file, unsaved, outline }) {
    if (file !== this.#file) this.name.value = this.#file = file;
    if (outline) write(this.status, unsaved ? "There are changes to save." : "");
  }
}
