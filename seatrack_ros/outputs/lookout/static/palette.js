// Runs before anything is drawn, so that a reload at night does not flash.
document.documentElement.classList.toggle("night", localStorage.getItem("night") === "true");
