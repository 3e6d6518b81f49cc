// Says a line aloud: the hub's audio, or else the browser's own speech.
import { fetcher } from "./hub.js";
import { asked } from "./words.js";

const player = new Audio();
let turn = 0;
globalThis.speechSynthesis?.getVoices(); // the first call only starts loading them

export function hush() {
  turn += 1;
  player.pause();
  URL.revokeObjectURL(player.src);
  globalThis.speechSynthesis?.cancel();
}

function ownSpeech({ text, lang, pitch = 1, rate = 1, volume = 1 }) {
  // A browser's other voices send the text to its maker.
  const voice = globalThis.speechSynthesis?.getVoices().find((v) => v.localService && v.lang.split(/[-_]/)[0] === lang);
  if (!voice) return;
  const line = Object.assign(new SpeechSynthesisUtterance(text), { lang: voice.lang, pitch, rate, volume: Math.min(1, volume) });
  line.voice = voice;
  speechSynthesis.speak(line);
}

export async function speak({ text, mood, pet, id }, settings) {
  // A page that has not been touched may play no sound, so it leaves the line to another surface.
  if (settings.voice === "off" || document.hidden || navigator.userActivation?.hasBeenActive === false) return;
  hush();
  const mine = turn;
  try {
    const reply = await fetcher("/v1/voice", { method: "POST", body: JSON.stringify({ text, mood, pet, id, lang: asked }) });
    const content = await (reply.status === 503 ? reply.json() : reply.blob());
    if (mine !== turn) return;
    if (reply.status === 503) ownSpeech(content);
    else if (reply.status === 200) {
      player.src = URL.createObjectURL(content);
      await player.play();
    }
  } catch (error) {
    console.warn("The line is only in its bubble.", error);
  }
}
