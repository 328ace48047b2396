// Editing an item's spans: taking, making, fixing, relabelling and dropping them.
import { drawLine, element, pieces, selected } from "./span_drawing.js";

const identity = (span) => JSON.stringify([span.label, pieces(span)]);
const overlap = (a, b) => pieces(a).some(([s, e]) => pieces(b).some(([t, f]) => s < f && t < e));

export function editSpans(root, say) {
  const { text, spans: given, hues } = JSON.parse(root.dataset.state);
  const form = root.closest("form");
  const find = (selector) => root.querySelector(selector);
  const all = (selector) => [...root.querySelectorAll(selector)];
  const letters = [...(text ?? "")];
  const offered = all(".bar");
  const lines = all(".words").map((words) => ({
    words,
    start: Number(words.dataset.start),
    letters: [...words.textContent],
  }));

  // Unsaved work outlives a skip or a reload, for as long as the item stays as it was.
  const shelf = JSON.stringify([form.dataset.address, form.elements.version.value, letters.length]);
  let spans = JSON.parse(sessionStorage.getItem(shelf)) ?? given;
  let current = null;
  let label = find(".swatch")?.value;
  const earlier = [];

  const quote = (span) =>
    pieces(span).map(([s, e]) => letters.slice(s, e).join("") || `[${s}, ${e})`).join(" … ");
  const name = (span) => `${span.label} "${quote(span)}"`;
  const held = (span) => spans.find((each) => identity(each) === identity(span));
  const rivals = (span) => (find("#overlap").checked ? [] : spans.filter((each) => overlap(each, span)));
  // Two spans that somebody's answer holds together are nested on purpose, and are no rivals.
  const answers = all("[data-spans]").map((button) => new Set(JSON.parse(button.dataset.spans).map(identity)));
  const together = (a, b) => answers.some((answer) => answer.has(identity(a)) && answer.has(identity(b)));

  function set(next, chosen, sentence) {
    spans = next.toSorted((a, b) => a.start - b.start || b.end - a.end);
    current = chosen;
    sessionStorage.setItem(shelf, JSON.stringify(spans));
    draw();
    say(sentence);
  }

  function change(next, chosen, sentence) {
    earlier.push(spans);
    set(next, chosen, sentence);
  }

  function put(span, replaced, chosen = span) {
    const kept = spans.filter((each) => !replaced.includes(each) && each !== held(span));
    const instead = replaced.length ? `, in place of ${replaced.map(name).join(" and ")}` : "";
    change([...kept, span], chosen, `Marked ${name(span)}${instead}`);
  }

  function drop(span) {
    change(spans.filter((each) => each !== span), null, `Dropped ${name(span)}`);
  }

  // This moves the ends of the span that it touches: of several, the current one or the closest.
  function mark(start, end) {
    while (start < end && /\s/.test(letters[start])) start++;
    while (start < end && /\s/.test(letters[end - 1])) end--;
    if (start === end || !label) return;
    const touched = rivals({ start, end });
    const distance = (span) => (span === current ? -1 : Math.abs(span.start - start) + Math.abs(span.end - end));
    const [fixed] = touched.toSorted((a, b) => distance(a) - distance(b));
    const nested = (span) => span !== fixed && overlap(span, fixed);
    put({ start, end, label: fixed?.label ?? label }, touched.filter((span) => !nested(span)));
  }

  // Marks the first place where the words stand and are not marked yet.
  function markTyped() {
    const field = find("#find");
    const wanted = [...field.value.trim()];
    const start = letters.findIndex(
      (_, at) =>
        wanted.every((letter, step) => letters[at + step] === letter) &&
        !spans.some((span) => span.start === at && span.end === at + wanted.length),
    );
    if (!wanted.length || start < 0) {
      field.setCustomValidity("The text has no such words left to mark.");
      field.reportValidity();
      return field.setCustomValidity("");
    }
    mark(start, start + wanted.length);
    field.value = "";
    document.querySelector("h1").focus({ preventScroll: true });
  }

  function choose(span) {
    current = span === current ? null : span;
    draw();
  }

  function truthBar(span, words, start) {
    const bar = element("span", `bar ${hues[span.label]}`, words);
    bar.classList.toggle("current", span === current);
    bar.classList.toggle("goes-on", start > span.start);
    bar.dataset.caption = span.label;
    bar.title = name(span);
    bar.setAttribute("aria-hidden", "true"); // the list below says the same, and takes the focus
    bar.addEventListener("click", () => choose(span));
    return bar;
  }

  function entry(span) {
    const pick = element("button", "", element("bdi", "cut", quote(span)), element("small", "", span.label));
    const remove = element("button", "", "×");
    pick.type = remove.type = "button";
    pick.setAttribute("aria-pressed", span === current);
    remove.setAttribute("aria-label", `Drop ${name(span)}`);
    pick.addEventListener("click", () => choose(span));
    remove.addEventListener("click", () => drop(span));
    return element("li", hues[span.label], pick, remove);
  }

  function draw() {
    const focused = all("#draft button").indexOf(document.activeElement);
    find("[name=answer]").value = JSON.stringify(spans);
    for (const line of lines) drawLine(line, spans, truthBar, hues);
    for (const bar of offered) bar.setAttribute("aria-pressed", Boolean(held(JSON.parse(bar.dataset.span))));
    for (const swatch of all(".swatch")) swatch.setAttribute("aria-pressed", swatch.value === (current?.label ?? label));
    find("#draft").replaceChildren(...(spans.length ? spans.map(entry) : [element("li", "soft", "No spans")]));
    find("#labelling").replaceChildren(
      ...(current ? ["Label of ", element("bdi", "", `“${quote(current)}”`)] : ["Label of the next span"]),
    );
    find("#drop").disabled = find("#let-go").disabled = !current;
    find("#step-back").disabled = !earlier.length;
    if (focused >= 0) (all("#draft button")[focused] ?? all("#draft button").at(-1))?.focus();
  }

  // A span that runs over several lines, or that several gave, lights up as one.
  function light(span) {
    for (const bar of offered) bar.classList.toggle("lit", bar.dataset.span === span);
  }

  for (const bar of offered) {
    for (const event of ["mouseenter", "focus"]) bar.addEventListener(event, () => light(bar.dataset.span));
    for (const event of ["mouseleave", "blur"]) bar.addEventListener(event, () => light(null));
    bar.addEventListener("click", () => {
      const span = JSON.parse(bar.dataset.span);
      if (held(span)) drop(held(span));
      else put(span, rivals(span).filter((rival) => !together(rival, span)), null);
    });
    bar.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      bar.click();
    });
  }
  for (const swatch of all(".swatch")) {
    swatch.addEventListener("click", () => {
      label = swatch.value;
      if (current && current.label !== label) put({ ...current, label }, [current]);
      else draw();
    });
  }
  for (const button of all("[data-spans]")) {
    button.addEventListener("click", () =>
      change(JSON.parse(button.dataset.spans), null, `Started again from ${button.textContent}`),
    );
  }
  // The drag may end anywhere, but only one that began in the text marks it.
  for (const { words } of lines) {
    words.addEventListener("mousedown", (press) => {
      if (press.button) return;
      const finish = () => {
        const stretch = selected(lines);
        if (!stretch) return;
        getSelection().removeAllRanges();
        mark(...stretch);
      };
      document.addEventListener("mouseup", finish, { once: true });
    });
  }
  find("#mark")?.addEventListener("click", markTyped);
  find("#let-go").addEventListener("click", () => choose(null));
  find("#drop").addEventListener("click", () => drop(current));
  find("#step-back").addEventListener("click", () => set(earlier.pop(), null, "Took back the last change"));
  draw();
}
