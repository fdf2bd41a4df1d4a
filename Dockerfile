FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build

# Alpine has the public root certificates, and wget for a health check.
FROM alpine:3
COPY --from=build /src/bin/dfoimport /usr/local/bin/dfoimport
ENV DFOIMPORT_CONFIG=/etc/dfoimport/dfoimport.yaml
USER 65532:65532
EXPOSE 9464
ENTRYPOINT ["dfoimport"]
CMD ["run"]
