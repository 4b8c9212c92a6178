// Menus and saving. Names from the input only ever go into the page as text.

function addMenu(bar, name, choices, onChoice) {
  const select = document.createElement("select");
  select.append(...choices.map((choice) => new Option(choice)));
  select.addEventListener("change", onChoice);
  const label = document.createElement("label");
  label.append(name, select);
  bar.append(label);
  return select;
}

function menuBar(figures) {
  const bar = document.createElement("div");
  bar.className = "menus";
  figures.before(bar);
  return bar;
}

function titleOf(figure) {
  return figure.querySelector("svg").getAttribute("aria-label");
}

function save(figure) {
  const text = new XMLSerializer().serializeToString(figure.querySelector("svg"));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  link.download = (titleOf(figure).match(/[\p{L}\p{N}_]+/gu) ?? ["figure"]).join("-") + ".svg";
  link.click();
  URL.revokeObjectURL(link.href);
}

function showOneAtATime(group) {
  const figures = [...group.querySelectorAll("figure")];
  if (figures.length < 2) return;
  const show = () => figures.forEach((figure, i) => figure.classList.toggle("put-away", i !== menu.selectedIndex));
  const menu = addMenu(menuBar(group), "Show", figures.map(titleOf), show);
  show();
}

function showScatter(figure, data) {
  const bar = menuBar(figure.parentElement);
  const names = [...new Set(data.embeddings.flatMap((plot) => plot.colourings.map((colouring) => colouring.name)))];
  const draw = (chosenLevel) => {
    const plot = data.embeddings[embeddingMenu.selectedIndex];
    const colouring = plot.colourings.find(({ name }) => name === names[colourMenu.selectedIndex]);
    const choose = (level) => draw(level === chosenLevel ? undefined : level);
    figure.querySelector(".canvas").replaceChildren(drawScatter(data, plot, colouring, chosenLevel, choose));
  };
  const embeddingMenu = addMenu(bar, "Embedding", data.embeddings.map(({ name }) => name), () => draw());
  const colourMenu = addMenu(bar, "Colour by", names, () => draw());
  draw();
}

document.querySelectorAll(".one-at-a-time").forEach(showOneAtATime);
const scatterData = document.getElementById("scatter-data");
if (scatterData) showScatter(document.getElementById("scatter"), JSON.parse(scatterData.textContent));
for (const figure of document.querySelectorAll("figure")) {
  const button = document.createElement("button");
  button.textContent = "Save as SVG";
  button.addEventListener("click", () => save(figure));
  figure.querySelector("figcaption").append(button);
}
