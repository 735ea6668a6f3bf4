// Runs first in each frame. A form that is sent by GET looks like a link to the network, so it is held back here.
(ownPorts) => {
  const { URL, Element } = window // before the page takes these names for its own
  const isOwn = (url) => /^(127\.0\.0\.1|\[::1\]|(.+\.)?localhost)$/.test(url.hostname) && ownPorts.includes(+url.port)
  const attribute = (element, name) => element && Element.prototype.getAttribute.call(element, name)
  const isHeld = (form, button) => {
    const method = attribute(button, "formmethod") ?? attribute(form, "method") ?? ""
    const url = new URL((attribute(button, "formaction") ?? attribute(form, "action")) || document.URL, document.baseURI)
    if (/^(post|dialog)$/i.test(method) || !/^https?:$/.test(url.protocol) || isOwn(url)) return false
    if (window[Symbol.for("tess.allowed")]) return false
    console.error(`tess: submitting to ${url.origin} needs the user's yes; repeat the call with sends_to`)
    return true
  }
  addEventListener("submit", (event) => {
    if (!event.defaultPrevented && isHeld(event.target, event.submitter)) event.preventDefault()
  })
  const submit = HTMLFormElement.prototype.submit
  HTMLFormElement.prototype.submit = function () {
    if (!isHeld(this, null)) submit.call(this)
  }
}
