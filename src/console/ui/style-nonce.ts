/** What a `<style>` that a library adds has to carry. The server makes one for each load of the page. */
export const styleNonce = document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')?.content ?? '';
