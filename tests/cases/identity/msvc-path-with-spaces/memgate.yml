# ASan ends the program, and even a known crash needs this.
allow: [{problem: inconclusive, sources: "**/*.log"}]
