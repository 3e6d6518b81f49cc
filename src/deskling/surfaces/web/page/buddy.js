// The buddy's card, or its egg.
import { button, fill, h, onChange } from "./dom.js";
import { call, send } from "./hub.js";
import { complain } from "./notices.js";
import { sprite as makeSprite } from "./sprite.js";
import { day, number, tr } from "./words.js";

const egg = () => h("section.sheet.nest", h(".egg"), h("h2", tr("Your buddy is still in its egg.")), button(tr("Hatch it"), "primary", () => send("Hatch")));
const meter = (name, value, max, shown) => h("label.stat", h("span", name), h("progress", { value, max }), h("b", shown));

function portrait(buddy, sprite, looks) {
  const rarities = { common: tr("Common"), uncommon: tr("Uncommon"), rare: tr("Rare"), epic: tr("Epic"), legendary: tr("Legendary") };
  const stats = { debugging: tr("Debugging"), patience: tr("Patience"), chaos: tr("Chaos"), wisdom: tr("Wisdom"), snark: tr("Snark") };
  const species = looks.find(({ name }) => name === buddy.species)?.title ?? buddy.species;
  const name = h("input", { id: "buddy-name", value: buddy.name, maxlength: buddy.longest_name, required: true, "aria-label": tr("Name") });
  const rename = (event) => {
    event.preventDefault();
    send("NameBuddy", { name: name.value });
  };
  return h("section.sheet.portrait", { "--rarity": buddy.colour },
    h(".halo", sprite),
    h("h2", buddy.name),
    h("p.kind", h("span.stars", { "aria-hidden": "true" }, "★".repeat(buddy.stars)), [rarities[buddy.rarity], buddy.shiny && tr("Shiny"), species].filter(Boolean).join(" · ")),
    h("p.personality", buddy.personality),
    h(".stats", Object.entries(buddy.stats).map(([stat, value]) => meter(stats[stat], value, 100, `${value}`))),
    h(".stats", meter(tr("Level {level}", buddy), buddy.earned, buddy.needed, "")),
    h("small", tr("{n} tokens to the next level", { n: number(buddy.needed - buddy.earned) }), h("br"), tr("Hatched {day}", { day: day(buddy.hatched) })),
    h(".choices",
      button(tr("Give a pat"), "primary", () => send("Petted")),
      button(buddy.muted ? tr("Unmute") : tr("Mute"), "", () => send("Mute", { muted: !buddy.muted }), { id: "buddy-mute" })),
    h("form", { onsubmit: rename }, name, h("button", { id: "buddy-rename" }, tr("Rename"))));
}

export function buddyView() {
  let scene, buddy;
  let visits = 0;
  const sprite = makeSprite();
  const node = h(".panel");
  const draw = onChange((shown, settings) => sprite.show(shown, settings));

  function pose() {
    const patted = scene.pets.buddy?.pose === "heart";
    if (buddy) draw({ look: buddy.look, pose: patted ? "heart" : "idle", badge: null, faces_right: false }, scene.outline.settings);
  }

  const build = onChange(() => {
    const { id, value } = document.activeElement;
    fill(node, buddy ? portrait(buddy, sprite, scene.outline.looks) : egg());
    const focused = document.getElementById(id);
    focused?.focus();
    if (focused && id === "buddy-name") focused.value = value;
  });
  const load = onChange(() => call("GET", "/v1/page/buddy").then((told) => {
    buddy = told.buddy;
    build(buddy);
    pose();
  }, complain));

  function update(latest) {
    scene = latest;
    load(visits, scene.outline.hatched, Object.values(scene.sessions).map((s) => s.unread));
    pose();
  }

  return { node, update, lost: () => visits++ };
}
