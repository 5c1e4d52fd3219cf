// Searches and sorts the tables, switches between series, and saves figures.
// What the reader chose is kept by name, so that it outlives a live page's updates.
"use strict";
(() => {
  const FIRST_ROWS = 10;
  const MORE_ROWS = 100;
  const PNG_SCALE = 3;
  const choices = new Map();
  const collator = new Intl.Collator("en", { numeric: true });

  function choiceOf(element) {
    const key = `${element.tagName} ${element.dataset.name}`;
    if (!choices.has(key)) choices.set(key, {});
    return choices.get(key);
  }

  // Missing values go last in both directions.
  function sortRows(list, { column, falling }) {
    const heads = [...list.querySelectorAll("th")];
    if (!heads[column]) return;
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[column].setAttribute("aria-sort", falling ? "descending" : "ascending");
    const body = list.querySelector("tbody");
    const rows = [...body.rows].map((row) => [
      row.cells[column].textContent.trim().replace(/%$/, ""),
      row,
    ]);
    const numeric = rows.every(([text]) => text === "NA" || !Number.isNaN(Number(text)));
    const compare = numeric ? (a, b) => a - b : collator.compare;
    rows.sort(
      ([a], [b]) => (a === "NA") - (b === "NA") || (falling ? compare(b, a) : compare(a, b)),
    );
    body.replaceChildren(...rows.map(([, row]) => row));
  }

  function filterRows(list, { search = "", limit = FIRST_ROWS }) {
    const input = list.querySelector("input");
    if (!input) return;
    if (input.value !== search) input.value = search;
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (row) => {
      const text = [...row.cells]
        .map((cell) => cell.textContent)
        .join(" ")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    };
    let found = 0;
    for (const row of [...list.querySelector("tbody").rows]) {
      const match = words.length === 0 || matches(row);
      found += match;
      row.hidden = !match || found > limit;
    }
    const [shown, all] = [Math.min(found, limit), found].map((count) => count.toLocaleString("en"));
    list.querySelector("output").textContent = `${shown} of ${all} rows`;
    list.querySelector(".more").hidden = found <= limit;
  }

  function showSeries(chooser, { series }) {
    const select = chooser.querySelector("select");
    if (!select) return;
    if ([...select.options].some((option) => option.value === series)) select.value = series;
    choiceOf(chooser).series = select.value;
    chooser.querySelectorAll(".choice").forEach((choice, index) => {
      choice.hidden = index !== select.selectedIndex;
    });
  }

  function restore() {
    for (const list of document.querySelectorAll(".list")) {
      sortRows(list, choiceOf(list));
      filterRows(list, choiceOf(list));
    }
    for (const chooser of document.querySelectorAll(".chooser"))
      showSeries(chooser, choiceOf(chooser));
    for (const details of document.querySelectorAll("details")) {
      details.open = choiceOf(details).open ?? details.open;
    }
  }

  function download(blob, name) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(blob);
    link.download = name.replace(/[^\p{L}\p{N}.-]+/gu, "-");
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  async function saveFigure(figure, format) {
    const text = new XMLSerializer().serializeToString(figure.querySelector("svg"));
    const name = `${figure.dataset.name}.${format}`;
    if (format === "svg") return download(new Blob([text], { type: "image/svg+xml" }), name);
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
    await image.decode();
    const canvas = document.createElement("canvas");
    canvas.width = image.width * PNG_SCALE;
    canvas.height = image.height * PNG_SCALE;
    const context = canvas.getContext("2d");
    context.fillStyle = "#fff";
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.toBlob((blob) => download(blob, name));
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches("[data-save]")) saveFigure(target.closest("figure"), target.dataset.save);
    if (target.matches("summary")) choiceOf(target.parentNode).open = !target.parentNode.open;
    const list = target.closest(".list");
    if (!list) return;
    const choice = choiceOf(list);
    const head = target.closest("th");
    if (head) {
      choice.falling = choice.column === head.cellIndex && !choice.falling;
      choice.column = head.cellIndex;
      sortRows(list, choice);
    } else if (target.matches(".more")) {
      choice.limit = (choice.limit ?? 0) + MORE_ROWS;
    } else {
      return;
    }
    filterRows(list, choice);
  });

  document.addEventListener("input", ({ target }) => {
    const list = target.closest(".list");
    if (!list) return;
    choiceOf(list).search = target.value;
    filterRows(list, choiceOf(list));
  });

  document.addEventListener("change", ({ target }) => {
    if (target.matches("select")) showSeries(target.closest(".chooser"), { series: target.value });
  });

  document.addEventListener("mouseover", ({ target }) => {
    if (target.matches("td") && target.scrollWidth > target.clientWidth)
      target.title = target.textContent;
  });

  document.addEventListener("report-updated", restore);
  restore();
})();
