// What a tab remembers from one page to the next. Where storage is refused, it remembers nothing.
"use strict";

const tabMemory = {
  get(key) {
    try {
      return JSON.parse(sessionStorage.getItem(key));
    } catch {
      return null;
    }
  },

  set(key, value) {
    try {
      sessionStorage.setItem(key, JSON.stringify(value));
    } catch {
      // The page works without it.
    }
  },
};
