// Fields for commands whose operands have a shape of their own: an operator, a model, a launch.
import { button, fill, h } from "./dom.js";
import { field, fieldId, pickerField, textField } from "./fields.js";
import { fileButton, fileRows, isOwn } from "./files.js";
import { lookUp, runner } from "./library.js";
import { OPERANDS, Question, addressOf } from "./question.js";

/** @typedef {import("./fields.js").Form} Form */
/** @typedef {(form: Form) => {main: HTMLElement[], more?: HTMLElement[]}} Fields */

const DOUBLINGS = Array.from({ length: 31 }, (_, power) => String(2 ** power));

/**
 * @param {Form} form
 * @param {{name: string, meaning: string, default: string | null}} parameter
 */
function parameterField(form, { name, meaning, default: fallback }) {
  const settings = () => form.question.values(OPERANDS).slice(1).map((operand) => operand.split("="));
  const value = settings().find((parts) => parts.slice(0, -1).includes(name))?.pop() ?? "";
  const key = `parameter-${name}`;
  const stops = fallback === null ? DOUBLINGS.slice(0, Number(value) > 2 ** 17 ? undefined : 18) : undefined;
  const made = textField(key, { label: name, help: meaning, placeholder: fallback ?? "", stops }, value, (typed) => {
    // Of "m=n=k=4096", the others keep their value.
    const rest = settings().map((parts) => parts.filter((part, at) => part !== name || at === parts.length - 1));
    const at = rest.findIndex((parts) => parts.length < 2);
    rest.splice(at < 0 ? rest.length : at, 1, ...(typed ? [[name, typed]] : []));
    form.question.set(OPERANDS, [form.question.values(OPERANDS)[0], ...rest.map((parts) => parts.join("="))]);
    form.edited(key);
  });
  return { made, isMain: fallback === null || value !== "" };
}

/** @type {Fields} */
export function operatorFields(form) {
  const [name = ""] = form.question.values(OPERANDS);
  const operators = lookUp("op");
  const choices = () => operators.map((each) => ({ value: each.operator, label: each.operator, detail: each.summary }));
  const operator = name ? lookUp("op", name)[0] : undefined;
  const chooser = pickerField(OPERANDS, { label: "Operator", help: operator?.summary }, name, choices, (picked) => {
    const example = operators.find((each) => each.operator === picked)?.example.split(" ") ?? [];
    form.question.set(OPERANDS, [picked, ...example]);
    form.reshape(OPERANDS);
  });
  /** @type {ReturnType<parameterField>[]} */
  const parameters = operator?.parameters?.map((/** @type {any} */ parameter) => parameterField(form, parameter)) ?? [];
  return {
    main: [chooser, ...parameters.filter(({ isMain }) => isMain).map(({ made }) => made)],
    more: parameters.filter(({ isMain }) => !isMain).map(({ made }) => made),
  };
}

/** @type {Fields} */
export function modelFields(form) {
  const count = new Intl.NumberFormat("en", { notation: "compact" });
  const choices = () => lookUp("model").map(({ model, parameters }) => ({ value: model, label: model, detail: `${count.format(parameters)} parameters` }));
  /** @param {string} model */
  const pick = (model) => {
    form.question.set(OPERANDS, [model]);
    form.reshape(OPERANDS);
  };
  const chooser = pickerField(OPERANDS, { label: "Model", placeholder: "Search the models" }, form.question.values(OPERANDS)[0] ?? "", choices, pick);
  const own = fileButton("+ Use your own config.json", {}, ([path]) => pick(path));
  own.className = "link";
  chooser.querySelector(".picker")?.after(own);
  return { main: [chooser] };
}

export const randomSeed = () => String(crypto.getRandomValues(new Uint32Array(1))[0]);

/**
 * The sheets and their key are made anew for each download, so even an empty field must stand for one seed.
 * @type {Fields}
 */
export function seedFields(form) {
  const look = { label: "Seed", placeholder: "Random", help: "The same seed gives the same sheets and their key, so keep it from students" };
  const made = textField("seed", look, form.question.values("seed")[0] ?? "", (typed) => {
    form.question.set("seed", [typed || randomSeed()]);
    form.edited("seed");
  });
  const redraw = button("Make new questions", () => {
    form.question.set("seed", [randomSeed()]);
    form.reshape("seed", "redraw");
  });
  return { main: [made, Object.assign(redraw, { id: "redraw" })] };
}

/** @type {Fields} */
export function gradeFields(form) {
  const paths = form.question.values(OPERANDS);
  const looks = [{ label: "Key", help: "The key for marking, as downloaded with the sheets" },
    { label: "Answers", help: "A CSV file with the columns student, variant, Q1, Q2 and so on" }];
  return { main: looks.map((look, index) => {
    const key = look.label.toLowerCase();
    /** @param {string[]} chosen */
    const store = ([path]) => {
      // The example's key marks nobody else's answers, and an empty word holds a missing file's place.
      const other = isOwn(paths[1 - index] ?? "") ? paths[1 - index] : "";
      form.question.set(OPERANDS, index ? [other, path ?? ""] : [path ?? "", other]);
      form.reshape(key);
    };
    return field(key, look, fileRows(paths.slice(index, index + 1).filter(Boolean), store), fileButton(`Choose the ${key}`, { id: fieldId(key) }, store));
  }) };
}

/** @param {Question} question */
export function gradeLacks(question) {
  const [key, answers] = question.values(OPERANDS);
  if (!key) return "Choose the key that was downloaded with the sheets.";
  return answers ? null : "Choose the file of your students' answers.";
}

/** @param {string} list split at the commas that no bracket holds */
function splitList(list) {
  const items = [""];
  let depth = 0;
  for (const letter of list) {
    depth += Number("([{".includes(letter)) - Number(")]}".includes(letter));
    if (letter === "," && depth === 0) items.push("");
    else items[items.length - 1] += letter;
  }
  return list ? items.map((item) => item.trim()) : [];
}

/**
 * A field for each of a kernel's parameters, which together make --args.
 * @param {Form} form
 * @param {{parameters: string, command: string}} kernel
 */
function argumentFields(form, kernel) {
  const types = splitList(kernel.parameters ?? "");
  const blanks = splitList(new Question(kernel.command).values("args")[0] ?? "");
  const given = splitList(form.question.values("args")[0] ?? "");
  const look = { label: "Arguments", help: form.question.option("args")?.help };
  /** @param {string} typed */
  const store = (typed) => {
    form.question.set("args", typed ? [typed] : []);
    form.edited("args");
  };
  if (!types.length || given.length > types.length || given.some((item) => /^\w+=/.test(item)))
    return textField("args", { ...look, code: true }, given.join(), store);
  const inputs = types.map((type, index) => h("input", { id: index ? undefined : fieldId("args"), class: "code", spellcheck: "false",
    autocapitalize: "off", "aria-label": `Argument ${index + 1}, ${type}`, placeholder: blanks[index] === "_" ? "" : "value",
    value: given[index] ?? (blanks[index] === "_" ? "_" : "") }));
  const storeAll = () => store(inputs.map((input) => input.value.trim()).join());
  // What the form shows is what is asked, even if no argument is typed.
  if (!given.length && inputs.every((input) => input.value)) form.question.set("args", [inputs.map((input) => input.value).join()]);
  const help = "For a pointer, _ is enough. Write f32[N] to have its bounds checked, or index[N] if it holds indices.";
  return field("args", { ...look, help }, h("div", { class: "arguments", oninput: storeAll }, ...inputs.flatMap((input, index) => [h("span", {}, types[index]), input])));
}

/** The kernels of the last file, so that its form comes back at once. */
let listed = { key: "", kernels: /** @type {any[]} */ ([]) };

/**
 * The name that picks a kernel out from the others.
 * @param {any} kernel
 * @param {any[]} kernels
 */
const nameAmong = (kernel, kernels) => (kernels.some((other) => other !== kernel && other.kernel === kernel.kernel) ? kernel.symbol : kernel.kernel);

/**
 * With no grid, the library lists the kernels with a command line for each; here the form stands for those.
 * @type {(question: Question, results: any[]) => HTMLElement | null}
 */
export function launchPrompt(question, kernels) {
  if (!kernels[0]?.command) return null;
  const isChosen = kernels.length === 1;
  return h("div", { class: "report" }, h("h2", {}, question.values(OPERANDS).join(", ")),
    h("p", { class: "headline" }, isChosen ? `How is ${kernels[0].kernel} launched?` : "Which kernel is launched?"),
    isChosen ? h("p", {}, "Give its arguments, grid and block in the form, and the answer appears here. For a pointer, _ is enough.")
      : h("div", { class: "tiles" }, ...kernels.map((kernel) =>
        h("a", { class: "card", href: addressOf(question.copy().set("kernel", [nameAmong(kernel, kernels)]).line) },
          h("strong", {}, kernel.kernel), h("span", {}, kernel.parameters)))));
}

/** @param {Question} question which is no mistake while the form is only partly filled in */
export function launchLacks(question) {
  const has = (/** @type {string} */ name) => question.values(name).length > 0;
  return (has("args") || has("block")) && !has("grid") && !has("sweep") ? "Give the grid of the launch, and the answer appears here." : null;
}

/** @type {Fields} */
export function launchFields(form) {
  const place = h("div", { class: "fields" });
  const paths = form.question.values(OPERANDS);
  const [wanted = ""] = form.question.values("kernel");
  /** @param {any[]} kernels */
  const show = (kernels) => {
    const kernel = kernels.find((each) => [each.kernel, each.symbol].includes(wanted)) ?? (kernels.length === 1 ? kernels[0] : undefined);
    const choices = () => kernels.map((each) => ({ value: nameAmong(each, kernels), label: each.kernel, detail: each.parameters }));
    const focused = place.contains(document.activeElement) ? document.activeElement?.id : undefined;
    fill(place, pickerField("kernel", { label: "Kernel", placeholder: kernels.length ? `Choose one of ${kernels.length}` : "" }, kernel?.kernel ?? wanted, choices, (picked) => {
      const takesOthers = kernels.find((each) => nameAmong(each, kernels) === picked)?.parameters !== kernel?.parameters;
      if (takesOthers && kernel) form.question.set("args", []);
      form.question.set("kernel", [picked]);
      form.reshape("kernel");
    }), argumentFields(form, kernel ?? { parameters: "", command: "" }));
    if (focused) document.getElementById(focused)?.focus();
  };
  const key = paths.join("\0");
  show(listed.key === key ? listed.kernels : []);
  if (paths.length)
    runner.run("kernels", { words: ["predict", ...paths], formats: ["json"] }).then((reply) => {
      const kernels = JSON.parse(reply?.texts.json ?? "{}").results ?? [];
      if (!reply || (listed.key === key && JSON.stringify(kernels) === JSON.stringify(listed.kernels))) return;
      listed = { key, kernels };
      show(kernels);
    });
  return { main: [place] };
}
