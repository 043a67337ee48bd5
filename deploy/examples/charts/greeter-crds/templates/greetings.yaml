apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: greetings.examples.keelson.dev
spec:
  group: examples.keelson.dev
  scope: Namespaced
  names: {kind: Greeting, plural: greetings}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: Asks for a ConfigMap of the same name that greets somebody.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [to]
              properties:
                to:
                  description: Who is greeted.
                  type: string
                  pattern: '^[^\n]+$'
