/** Credentials that their issuer makes easy to recognise. Each match is the credential alone. */
export const KEY_FORMS = [
  /(?<![\w-])(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKI[AD]|AIza|LTAI|tvly-)[\w-]{16,}/g,
  /(?<![\w-])(?:hf|gsk|ntn|jina)_[a-zA-Z\d]{24}[\w-]*/g,
  /(?<=PRIVATE KEY-----)[^-]{32,}/g,
  /(?<=hooks\.slack\.com\/services\/|\/api\/webhooks\/|\/bot\/v2\/hook\/)[\w/-]{16,}/g,
  /(?<=api\.telegram\.org\/bot)\d+:[\w-]+/g,
];
