text: Hello
