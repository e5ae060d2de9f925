import { createApp, ref } from "vue/dist/vue.esm-bundler.js";

createApp({
  setup() {
    const text = ref();
    fetch("/text").then((reply) => reply.text()).then((loaded) => (text.value = loaded));
    return { text };
  },
  template: `<main><h1>Pumps</h1><p v-if="text">{{ text }}</p><p v-show="!text">Loading…</p></main>`,
}).mount("#app");
