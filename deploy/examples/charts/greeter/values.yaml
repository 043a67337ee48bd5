# Any image with sh and kubectl.
image: docker.io/alpine/kubectl:1.34.1
# Greetings to create: each one's name, and who is greeted.
greetings: {}
