// What tess needs to know of an element. A form's fields can shadow its properties, hence the prototypes.
// This runs among the page's own globals, and a page may well have a `URL`, an `origin` or an `Element`.
(given) => {
  const element = given.closest("button, input, select, textarea, a") ?? given.closest("label")?.control ?? given
  const attribute = (of, name) => of && document.documentElement.getAttribute.call(of, name)
  const submits = (each) => each.matches("button, input") && ["submit", "image"].includes(each.type)
  const form = element instanceof HTMLFormElement ? element : (element.form ?? element.closest("form"))
  const fields = form ? [...Reflect.get(HTMLFormElement.prototype, "elements", form)] : []
  const button = submits(element) ? element : fields.find(submits)
  const action = (attribute(button, "formaction") ?? attribute(form, "action")) || document.URL
  const method = (attribute(button, "formmethod") ?? attribute(form, "method") ?? "").toUpperCase()
  const sends = form && method !== "DIALOG" && !/^\s*javascript:/i.test(action)
  const label = attribute(element, "aria-label") || element.labels?.[0]?.innerText || attribute(element, "placeholder")
  const shown = element.matches("textarea, select, form, html") || element.isContentEditable ? "" : element.innerText
  const destination = Object.assign(document.createElement("a"), { href: action })
  return {
    attached: given.isConnected,
    page: `${window.performance.timeOrigin} ${document.URL}`,
    origin: [location.origin, ...location.ancestorOrigins].find((each) => each !== "null") ?? "",
    label: (label || shown || (submits(element) && element.value) || attribute(element, "name") || "").slice(0, 200),
    hints: ["type", "autocomplete", "name", "id"].map((name) => attribute(element, name) ?? "").join(" "),
    masked: !["none", undefined].includes(getComputedStyle(element).webkitTextSecurity),
    takes_files: element.matches("input[type=file]"),
    is_field: element.matches("input:not([type=button], [type=reset], [type=file])"),
    submits: submits(element),
    link: element.matches("a") ? String(element.href) : "",
    method: method === "POST" ? method : "GET",
    destination: sends ? destination.href : "",
    values: JSON.stringify(fields.map((field) => [field.name, field.value, field.checked])),
  }
}
