// A claim link has its code after the #, which only a script can read.

function fill() {
  const field = document.getElementById("claimCode");
  const code = /^#(claim_\w+)$/.exec(location.hash)?.[1];
  if (code && field instanceof HTMLInputElement) field.value = code;
}

fill();
addEventListener("hashchange", fill);
