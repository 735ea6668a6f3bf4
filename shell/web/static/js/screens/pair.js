// Pairing: by the link's code, or by one that is typed.
import { fill, h, problem } from "../dom.js";
import { call, request } from "../link.js";
import { keep, recall } from "../store.js";

function deviceName() {
  const among = (names) => Object.keys(names).find((name) => navigator.userAgent.includes(names[name]));
  const system = among({
    iPhone: "iPhone",
    iPad: "iPad",
    Android: "Android",
    Mac: "Mac OS",
    Windows: "Windows",
    Linux: "Linux",
  });
  const browser = among({ Edge: "Edg", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" });
  return `${system ?? ""} ${matchMedia("(display-mode: standalone)").matches ? "app" : (browser ?? "")}`;
}

export async function pair() {
  const code = location.hash.match(/^#pair=(.*)/)?.[1];
  if (code !== undefined) history.replaceState(null, "", "/");
  if (recall("token") && (await request("verbs").catch(() => null))) return;
  const revoked = sessionStorage.getItem("revoked");
  const field = h("input", {
    required: true,
    placeholder: "XXXX-XXXX-XXXX",
    "aria-label": "Pairing code or link",
    autocapitalize: "characters",
    autocomplete: "off",
    spellcheck: "false",
  });
  const trouble = h("div");
  const form = h("form", null, field, h("button.primary", null, "Pair"));
  const how = h(
    "p",
    null,
    "Run ",
    h("code", null, "tess serve"),
    " on your machine. Then open its link, scan its QR code, or type the code at the link’s end.",
  );
  await new Promise((resolve) => {
    const attempt = async (given) => {
      try {
        keep("token", (await call("pair", { code: given, name: deviceName() })).token);
        sessionStorage.clear();
        resolve();
      } catch (error) {
        fill(trouble, problem(error));
      }
    };
    form.onsubmit = (event) => event.preventDefault() ?? attempt(field.value);
    const title = revoked ? "This device was unpaired" : "Pair this device";
    fill(
      document.body,
      h("main.pair", null, h("img", { src: "/icon.svg", alt: "" }), h("h1", null, title), how, form, trouble),
    );
    if (code) attempt(code);
  });
}
