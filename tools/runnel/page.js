// Keeps the report up to date, and shows the latest samples and refusals above it.
"use strict";
(() => {
  const PAUSE_MS = 1000;
  const main = document.querySelector("main");
  const live = document.createElement("section");
  live.id = "live";
  live.innerHTML = `<h2>Arrivals <span id="status" role="status">connecting</span></h2><dl>
    <div class="finding" id="samples"><dt>Samples</dt><dd><span></span><ul></ul></dd></div>
    <div class="finding" id="flagged"><dt>Flagged</dt><dd><span></span><ul></ul></dd></div>
    <div class="finding" id="refused"><dt>Refused</dt><dd><span></span><ul></ul></dd></div></dl>`;
  main.prepend(live);

  const sample = (item) => `${item.get("id")} in ${item.get("series")}, time ${item.get("time")}`;
  const refusal = (item) => {
    const subject = item.get("file") ?? item.get("id") ?? "";
    const message = item.get("message") ?? "";
    return message.includes(subject) ? message : `${subject}: ${message}`;
  };
  const kinds = {
    samples: { words: "since the server started", describe: sample },
    flagged: {
      words: "that the model did not expect; check the sample and its label",
      describe: sample,
    },
    refused: { words: "that could not be taken", describe: refusal },
  };

  function showNews(totals, items) {
    for (const [kind, { words, describe }] of Object.entries(kinds)) {
      const box = live.querySelector(`#${kind}`);
      const total = Number(totals.get(kind));
      const rows = items
        .filter((item) => item.get("kind") === kind)
        .map((item) => {
          const row = document.createElement("li");
          const time = document.createElement("time");
          time.textContent = new Date(item.get("arrived") * 1000).toLocaleString();
          row.append(time, describe(item));
          return row;
        });
      box.classList.toggle("warning", kind !== "samples" && total > 0);
      box.querySelector("span").textContent = total ? `${total} ${words}` : "None.";
      const list = box.querySelector("ul");
      if (list.textContent !== rows.map((row) => row.textContent).join(""))
        list.replaceChildren(...rows);
    }
  }

  // Holds what the reader is looking at, and typing in, in place while the page changes.
  function keepingPlace(change) {
    const selectorOf = (element) =>
      element.id
        ? `#${element.id}`
        : `${element.tagName}[data-name="${CSS.escape(element.dataset.name)}"]`;
    const seen = [...main.querySelectorAll("section, figure, .list")]
      .filter(
        (element) => element.offsetParent && element.getBoundingClientRect().top < innerHeight / 2,
      )
      .pop();
    const top = seen?.getBoundingClientRect().top;
    const typing = document.activeElement.matches("input") ? document.activeElement : null;
    const [list, start, end] = [
      typing?.closest(".list"),
      typing?.selectionStart,
      typing?.selectionEnd,
    ];
    change();
    const again = seen && scrollY > 0 && main.querySelector(selectorOf(seen));
    if (again) scrollBy(0, again.getBoundingClientRect().top - top);
    const input = list && main.querySelector(`${selectorOf(list)} input`);
    input?.focus({ preventScroll: true });
    input?.setSelectionRange(start, end);
  }

  const served = new Map();
  function showReport(fresh) {
    const sections = [...fresh.querySelectorAll("main > section")];
    let previous = live;
    for (const section of sections) {
      const old = document.getElementById(section.id);
      const html = section.innerHTML;
      if (old && served.get(section.id) === html) {
        previous = old;
        continue;
      }
      served.set(section.id, html);
      old?.remove();
      previous.after(section);
      previous = section;
    }
    while (previous.nextElementSibling) previous.nextElementSibling.remove();
    document.querySelector("nav").replaceWith(fresh.querySelector("nav"));
    document.dispatchEvent(new Event("report-updated"));
  }

  // One fetch at a time, with a pause after it, however fast samples come.
  let newest = null;
  let shown = null;
  let fetching = false;
  async function refresh() {
    if (fetching || shown === newest || document.hidden || events.readyState !== EventSource.OPEN)
      return;
    fetching = true;
    const wanted = newest;
    const text = await fetch(`/${location.search}`)
      .then((reply) => reply.ok && reply.text())
      .catch(() => null);
    // Replacing a list of series would close it under the pointer.
    const choosing = CSS.supports("selector(:open)") && main.querySelector("select:open");
    if (text && !choosing) {
      keepingPlace(() => showReport(new DOMParser().parseFromString(text, "text/html")));
      shown = wanted;
    }
    setTimeout(() => {
      fetching = false;
      refresh();
    }, PAUSE_MS);
  }

  function showStatus(words, lost) {
    live.querySelector("#status").textContent = words;
    live.querySelector("#status").classList.toggle("lost", lost);
  }

  const events = new EventSource(`/events${location.search}`);
  events.onmessage = ({ data }) => {
    const [totals, ...items] = data.split("\n").map((line) => new URLSearchParams(line));
    const last = totals.get("last") === "1";
    showStatus(last ? "the server has stopped" : "live", last);
    keepingPlace(() => showNews(totals, items));
    newest = totals.get("report");
    if (last) events.close();
    refresh();
  };
  events.onerror = () => showStatus("not connected; a restarted server has a new address", true);
  document.addEventListener("visibilitychange", refresh);
})();
