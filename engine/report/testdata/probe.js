// Uses a report as a reader would, then replaces its body with what it found.
{
  const found = { problems: [], figures: 0, saved: 0 };
  addEventListener("error", (event) => found.problems.push(`error: ${event.message}`));
  addEventListener("securitypolicyviolation", (event) => found.problems.push(`blocked: ${event.blockedURI}`));

  // Catch each saved figure on its way to the disk.
  let savedText;
  window.Blob = class extends Blob {
    constructor(parts, options) {
      super(parts, options);
      savedText = parts.join("");
    }
  };
  HTMLAnchorElement.prototype.click = function () {
    const saved = new DOMParser().parseFromString(savedText, "image/svg+xml");
    const whole = saved.documentElement instanceof SVGSVGElement && !saved.querySelector("parsererror");
    if (whole && this.download.endsWith(".svg")) found.saved++;
  };

  const checkFits = (svg) => {
    const frame = svg.getBoundingClientRect();
    const name = svg.getAttribute("aria-label");
    if (frame.width === 0) found.problems.push(`${name} cannot be seen`);
    for (const text of svg.querySelectorAll(":scope > text, .key text")) {
      const box = text.getBoundingClientRect();
      if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom) {
        found.problems.push(`${name} cuts off ${text.textContent}`);
      }
    }
  };

  const choose = (menu, index) => {
    menu.selectedIndex = index;
    menu.dispatchEvent(new Event("change"));
  };

  const useScatter = (figure) => {
    for (const menu of figure.closest("section").querySelectorAll("select")) {
      for (const index of [menu.length - 1, 0]) {
        choose(menu, index);
        checkFits(figure.querySelector("svg"));
        if (!figure.querySelector("text").textContent.includes(menu.value)) found.problems.push(`no scatter of ${menu.value}`);
      }
    }
    found.cells = figure.querySelectorAll(".cells path").length;
    figure.querySelector(".key").dispatchEvent(new Event("click"));
    found.chosen = figure.querySelectorAll(`.cells path:not([fill="${GREY}"])`).length;
  };

  addEventListener("load", () => {
    for (const group of document.querySelectorAll(".figures")) {
      group.querySelectorAll("figure").forEach((figure, i) => {
        if (group.matches(".one-at-a-time")) choose(group.parentElement.querySelector("select"), i);
        if (figure.id === "scatter") useScatter(figure);
        checkFits(figure.querySelector("svg"));
        figure.querySelector("button").click();
        found.figures++;
      });
    }
    if (document.documentElement.scrollWidth > innerWidth) found.problems.push("the page scrolls sideways");
    if (document.querySelector("img, [src]")) found.problems.push("a label has become an element");
    found.title = document.title;
    const output = Object.assign(document.createElement("pre"), { id: "findings", textContent: JSON.stringify(found) });
    document.body.replaceChildren(output);
  });
}
