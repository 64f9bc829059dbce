# Servers of `arena` on Agones, each with a core and room for 12 matches. See docs/fleets.md.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
  template:
    spec:
      ports:
        # The server takes the first port for its join address.
        - name: default
          portPolicy: Dynamic
          containerPort: 4433
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          # After SIGTERM the running matches have so long to finish.
          terminationGracePeriodSeconds: 900
          containers:
            - name: arena
              image: arena-server
              args: ["--matches", "12", "--threads", "1", "--json"]
              resources:
                requests:
                  cpu: "1"
                  memory: 256Mi
                limits:
                  memory: 512Mi
