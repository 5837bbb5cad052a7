// A control with data-show opens that section. A form says what was sent.
const show = (id) => document.querySelectorAll("section").forEach((section) => (section.hidden = section.id !== id));
addEventListener("click", (event) => event.target.dataset.show && show(event.target.dataset.show));
addEventListener("submit", (event) => {
  event.preventDefault();
  const values = [...new FormData(event.target).values()].filter(Boolean);
  document.querySelector("output").textContent = `${event.target.dataset.done}: ${values.join(", ")}`;
});
