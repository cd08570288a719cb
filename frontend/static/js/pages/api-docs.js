/** The OpenAPI page. Calls tried from it go out as the signed-in user. */
import { csrfToken } from "../lib/api.js";
import { find } from "../lib/dom.js";

const place = find("#api");

// Swagger UI has a dark theme, which this class switches on.
const dark = matchMedia("(prefers-color-scheme: dark)");
const followScheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followScheme);
followScheme();

/**
 * Swagger UI's list of calls alone: this page has its own heading, landmarks and sign-in.
 * @param {any} system
 */
function callsOnly({ React, specSelectors }) {
  /** @param {any} props */
  const Calls = ({ getComponent }) =>
    specSelectors.loadingStatus() === "success"
      ? React.createElement(getComponent("operations", true))
      : "Loading…";
  return { components: { Calls } };
}

// It marks every table of responses as a nameless landmark, which hides that it is a table.
new MutationObserver(() => {
  for (const table of place.querySelectorAll("table[role=region]")) table.removeAttribute("role");
}).observe(place, { childList: true, subtree: true });

Reflect.get(window, "SwaggerUIBundle")({
  domNode: place,
  url: place.dataset.schema,
  plugins: [callsOnly],
  layout: "Calls",
  docExpansion: "none",
  syntaxHighlight: false, // Its colours are too faint to read.
  showMutatedRequest: false, // A curl command has no use for this page's CSRF token.
  onComplete: () => place.removeAttribute("aria-busy"),
  /** @param {{headers: Record<string, string>}} request */
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = csrfToken();
    return request;
  },
});
