// What makes the server's pages handier. Each of them works without it.
"use strict";

(() => {
  const WAITING_MS = 1000;
  const IDLE_MS = 10000;

  // A sign-in link has its token after the #. It is not sent unasked, since the link could be a
  // stranger's, made so that this browser hands in to their team.
  const token = document.getElementById("token");
  const takeToken = () => {
    if (!token || !location.hash.startsWith("#tdarena_")) return;
    token.value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    token.form.querySelector("button").focus();
  };
  takeToken();
  addEventListener("hashchange", takeToken);

  for (const button of navigator.clipboard ? document.querySelectorAll("[data-copies]") : []) {
    button.hidden = false;
    button.onclick = async () => {
      await navigator.clipboard.writeText(document.getElementById(button.dataset.copies).value);
      button.textContent = "Copied";
    };
  }

  for (const input of document.querySelectorAll("[data-most-mb]")) {
    const most = Number(input.dataset.mostMb);
    input.onchange = () => {
      const isTooLarge = input.files[0]?.size > most * 2 ** 20;
      input.setCustomValidity(isTooLarge ? `A hand-in may have at most ${most} MB.` : "");
    };
  }

  // Each live part as the server last sent it, before its times were rewritten.
  const sent = new Map([...document.querySelectorAll("[data-live]")].map((it) => [it.id, it.outerHTML]));
  const format = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", timeZoneName: "short" };

  function showLocalTimes(part) {
    for (const time of part.querySelectorAll("time")) {
      time.title = time.textContent;
      time.textContent = new Date(time.dateTime).toLocaleString(undefined, format);
    }
  }
  showLocalTimes(document);

  async function refresh() {
    if (document.hidden) return;
    const answer = await fetch(location.href).catch(() => null);
    if (!answer?.ok) return;
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const [id, before] of sent) {
      const [old, part] = [document, fresh].map((page) => page.getElementById(id));
      const isInUse = old.contains(document.activeElement) || (!getSelection().isCollapsed && getSelection().containsNode(old, true));
      if (!part || part.outerHTML === before || isInUse) continue;
      sent.set(id, part.outerHTML);
      showLocalTimes(part);
      old.replaceWith(part);
    }
  }

  const pause = () => (document.querySelector("[data-waiting]") ? WAITING_MS : IDLE_MS);
  const refreshLater = () => setTimeout(() => refresh().finally(refreshLater), pause());
  if (sent.size) refreshLater();
})();
