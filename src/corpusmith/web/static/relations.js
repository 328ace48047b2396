// Adding a relation that nobody gave. Those that somebody gave are plain checkboxes.

export function editRelations(maker, list, say) {
  maker.querySelector("button").addEventListener("click", () => {
    const [source, label, target] = maker.querySelectorAll("select");
    const ends = [JSON.parse(source.value), JSON.parse(target.value)];
    const wanted = JSON.stringify([ends[0], label.value, ends[1]]);
    const words = [source, label, target].map((menu) => `\u2068${menu.selectedOptions[0].text}\u2069`);
    const box =
      [...list.querySelectorAll("input")].find((each) => identity(each.value) === wanted) ??
      addRow(list, words.join(" → "), { spans: ends, relations: [{ from: 0, to: 1, label: label.value }] });
    box.checked = true;
    say(`Added ${words.join(" ")}`);
  });
}

function identity(value) {
  const { spans, relations: [link] } = JSON.parse(value);
  return JSON.stringify([spans[link.from], link.label, spans[link.to]]);
}

function addRow(list, words, answer) {
  const box = Object.assign(document.createElement("input"), {
    type: "checkbox",
    name: "answer",
    value: JSON.stringify(answer),
  });
  const value = Object.assign(document.createElement("span"), { className: "value" });
  const row = Object.assign(document.createElement("label"), { className: "option relation" });
  value.append(box, words);
  row.append(document.createElement("span"), value);
  list.querySelector("p")?.remove();
  list.append(row);
  return box;
}
