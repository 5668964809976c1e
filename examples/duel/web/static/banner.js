// The words over the arena. They are not on its canvas, so that they stay legible on a phone.
import { write } from "./dom.js";

export function showBanner({ Title, Detail = "" }) {
  write("banner", Title);
  write("banner-detail", Detail);
}
