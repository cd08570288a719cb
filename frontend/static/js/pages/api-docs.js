/** The OpenAPI page. Calls tried from it go out as the signed-in user. */
import { csrfToken } from "../lib/api.js";
import { find } from "../lib/dom.js";

const place = find("#api");

Reflect.get(window, "SwaggerUIBundle")({
  domNode: place,
  url: place.dataset.schema,
  docExpansion: "list",
  validatorUrl: null,
  /** @param {{headers: Record<string, string>}} request */
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = csrfToken();
    return request;
  },
});
