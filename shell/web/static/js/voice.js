// The microphone and the speaker. Sound goes to tess and nowhere else, and only a voice on this device speaks.
import { request } from "./link.js";

const RATE = 16000;
export const LONGEST_MS = 60000;
let speaker = null;
let playing = null;

// Resolves, once it is recording, with a function that ends the recording and gives it as a WAV file in base64.
export async function record() {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(
      error.name === "NotAllowedError"
        ? "allow this page the microphone, and try again"
        : "no microphone could be opened",
    );
  });
  const recorder = new MediaRecorder(stream);
  const ended = new Promise((resolve) => recorder.addEventListener("dataavailable", (event) => resolve(event.data)));
  recorder.start();
  return async () => {
    recorder.stop();
    for (const track of stream.getTracks()) track.stop();
    const sound = await new OfflineAudioContext(1, 1, RATE)
      .decodeAudioData(await (await ended).arrayBuffer())
      .catch(() => {
        throw new Error("nothing was heard; hold the button while you speak");
      });
    return base64(wav(sound.getChannelData(0).subarray(0, (RATE * LONGEST_MS) / 1000)));
  };
}

function wav(samples) {
  const size = samples.length * 2;
  const tag = (text) => new DataView(new TextEncoder().encode(text).buffer).getUint32(0, true);
  const format = [16, 0x10001, RATE, RATE * 2, 0x100002]; // plain samples, one channel, 16 bits
  const header = Uint32Array.of(tag("RIFF"), size + 36, tag("WAVE"), tag("fmt "), ...format, tag("data"), size);
  return new Blob([header, Int16Array.from(samples, (sample) => Math.max(-1, Math.min(1, sample)) * 32767)]);
}

function base64(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    reader.readAsDataURL(blob);
  });
}

// Call it from a press: a phone lets a page make sound only after one.
export function hush() {
  speaker ??= new AudioContext();
  playing?.stop();
  window.speechSynthesis?.cancel();
  const voice = ownVoice();
  if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(""), { voice }));
}

function ownVoice() {
  const own =
    window.speechSynthesis?.getVoices().filter((voice) => voice.localService && voice.lang.startsWith("en")) ?? [];
  return own.find((voice) => voice.default) ?? own.find((voice) => voice.lang === navigator.language) ?? own[0];
}

export async function speak(job) {
  const voice = ownVoice();
  if (voice) return speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(job.spoken), { voice }));
  const buffer = await speaker.decodeAudioData(await (await request(`jobs/${job.id}/speech`)).arrayBuffer());
  playing = new AudioBufferSourceNode(speaker, { buffer });
  playing.connect(speaker.destination);
  playing.onended = () => speaker.suspend();
  await speaker.resume();
  playing.start();
}
