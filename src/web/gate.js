// A reload, a new tab or the Back button asks without the token. This asks again, with the one that a page has kept.

const kept = localStorage.getItem("token");
const asked = new URL(location.href);
if (kept && asked.searchParams.get("token") !== kept) {
  asked.searchParams.set("token", kept);
  location.replace(asked);
}
