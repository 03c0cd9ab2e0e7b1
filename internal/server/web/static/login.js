// A redirect keeps the fragment of its request, so the login leads back to the page that was open.
document.forms[0].action += location.hash;
