// Every page works without this script. It polls pending panels, and enhances charts and forms.
"use strict";

const BUSY_SELECTOR = '.panel[aria-busy="true"]';
const HIT_RADIUS_PIXELS = 40;

async function pollPanels(delay = 50) {
  if (!document.querySelector(BUSY_SELECTOR)) return;
  await new Promise((resolve) => setTimeout(resolve, delay));
  let page;
  try {
    const response = await fetch(location.href, { cache: "no-store" });
    if (response.status === 403) return location.reload(); // restarted with another token
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    for (const status of document.querySelectorAll(`${BUSY_SELECTOR} .working`)) {
      status.textContent = "The explorer does not answer. Is corpusdb serve still running?";
    }
    return pollPanels(3000);
  }
  for (const panel of document.querySelectorAll(BUSY_SELECTOR)) {
    const updatedPanel = page.getElementById(panel.id);
    if (!updatedPanel) return document.querySelector("main").replaceWith(page.querySelector("main"));
    if (updatedPanel.matches(BUSY_SELECTOR)) continue;
    panel.replaceWith(updatedPanel);
    prepareCharts(updatedPanel);
    if (location.hash === "#hit") updatedPanel.querySelector("#hit")?.scrollIntoView();
  }
  return pollPanels(Math.min(1.4 * delay, 1000));
}

// A curve is one stop for the Tab key; the arrow keys move along it and to the other curves.
function prepareCharts(root) {
  for (const point of root.querySelectorAll(".point ~ .point")) point.setAttribute("tabindex", -1);
}

function findAdjacentPoint(point, key) {
  const curve = point.closest(".curve");
  const points = [...curve.querySelectorAll(".point")];
  const index = points.indexOf(point);
  const getPointOn = (other) => other?.querySelectorAll(".point")[index];
  return {
    ArrowLeft: points[index - 1],
    ArrowRight: points[index + 1],
    Home: points[0],
    End: points.at(-1),
    ArrowUp: getPointOn(curve.previousElementSibling),
    ArrowDown: getPointOn(curve.nextElementSibling),
  }[key];
}

const tooltip = document.body.appendChild(document.createElement("div"));
tooltip.className = "tip";
tooltip.hidden = true;

// Points are small and overlap, so select the nearest one within HIT_RADIUS_PIXELS.
function findNearestPoint(event) {
  const plot = event.target.closest(".plot");
  if (!plot) return null;
  const box = plot.getBoundingClientRect();
  let [nearestPoint, minDistance] = [null, HIT_RADIUS_PIXELS];
  for (const circle of plot.querySelectorAll(".point circle")) {
    const x = box.left + circle.cx.baseVal.value - event.clientX;
    const y = box.top + circle.cy.baseVal.value - event.clientY;
    const distance = Math.hypot(x, y);
    if (distance <= minDistance) [nearestPoint, minDistance] = [circle.parentNode, distance];
  }
  return nearestPoint;
}

function showTooltip(point) {
  document.querySelector(".point.active")?.classList.remove("active");
  tooltip.hidden = !point;
  if (!point) return;
  point.classList.add("active");
  tooltip.textContent = point.getAttribute("aria-label");
  const box = point.getBoundingClientRect();
  const left = box.left + box.width / 2 - tooltip.offsetWidth / 2;
  const maxLeft = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
  tooltip.style.left = `${scrollX + Math.max(8, Math.min(left, maxLeft))}px`;
  tooltip.style.top = `${scrollY + box.top - tooltip.offsetHeight - 8}px`;
}

document.addEventListener("mousemove", (event) => showTooltip(findNearestPoint(event)));
document.addEventListener("focusin", ({ target }) => showTooltip(target.closest(".point")));
document.addEventListener("click", (event) => {
  const isPlain = event.detail && !(event.ctrlKey || event.metaKey || event.shiftKey);
  const point = isPlain && findNearestPoint(event);
  if (!point) return;
  event.preventDefault();
  location.href = point.getAttribute("href");
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const next = target.matches(".point") && !event.altKey && findAdjacentPoint(target, key);
  if (next) {
    event.preventDefault();
    next.focus();
  } else if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.matches("textarea")) {
    target.form.requestSubmit();
  } else if (key === "Escape") {
    showTooltip(null);
  }
});

// Submit on a pointer change only: the arrow keys fire a change for every option they pass.
let isUsingPointer = false;
document.addEventListener("pointerdown", () => (isUsingPointer = true));
document.addEventListener("keydown", () => (isUsingPointer = false));
document.addEventListener("change", ({ target }) => {
  if (isUsingPointer && target.matches(".auto-submit select, .auto-submit [type=checkbox]")) {
    target.form.requestSubmit();
  }
});

// Empty fields would only lengthen the URL.
document.addEventListener("formdata", ({ formData }) => {
  for (const name of new Set(formData.keys())) {
    const values = formData.getAll(name).filter(Boolean);
    formData.delete(name);
    for (const value of values) formData.append(name, value);
  }
});

prepareCharts(document);
pollPanels();
