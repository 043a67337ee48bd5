greetings:
  first: world
